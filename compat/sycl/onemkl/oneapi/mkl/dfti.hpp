#pragma once

// The header's name before oneMKL 2025.

#include <oneapi/mkl/dft.hpp>
