// For launches that overlap.
#pragma once

namespace gt {

#include "chained.cuh"

} // namespace gt
