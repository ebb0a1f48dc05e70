// The narrow floats that arrays can hold.
#pragma once

namespace gt {

#include "fp8.cuh"
#include "narrow.cuh"

} // namespace gt
