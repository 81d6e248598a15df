#pragma once

// portFFT's interface, on tilefft.

#include <portfft/descriptor.hpp>
#include <portfft/enums.hpp>
#include <portfft/traits.hpp>
