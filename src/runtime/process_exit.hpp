#pragma once

// A compiler makes its static objects as it needs them, and so destroys them before an exit handler
// or a static destructor that the user registered earlier. It would crash if that called it again.

namespace tilefft::runtime {

/// Throws device_error once the process has begun to exit. Call it before a compiler is used.
void check_compilers_remain();

/// Call it after a compiler was used.
void note_compiler_use();

}  // namespace tilefft::runtime
