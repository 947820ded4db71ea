/* CUDA 13 dropped this header, and clang 19 still includes it. */
