// The two calls of CUDA's runtime that docs/loader.md makes, so that it compiles without CUDA.
#pragma once

#include <cstddef>

enum cudaError_t { cudaSuccess };
cudaError_t cudaMallocHost(void** memory, std::size_t bytes);
cudaError_t cudaFreeHost(void* memory);
