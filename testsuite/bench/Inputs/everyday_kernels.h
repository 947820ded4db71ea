// The CUDA side of everyday.cu.
#define FINISH() if (cudaDeviceSynchronize() || cudaGetLastError()) exit(1)

template <class T> __device__ T warpSum(T x) {
  for (int gap = 16; gap > 0; gap /= 2) x += __shfl_xor_sync(~0u, x, gap);
  return x;
}

__device__ float blockSum(float x) {
  __shared__ float parts[32];
  x = warpSum(x);
  __syncthreads();
  if (threadIdx.x % 32 == 0) parts[threadIdx.x / 32] = x;
  __syncthreads();
  return warpSum(threadIdx.x % 32 < blockDim.x / 32 ? parts[threadIdx.x % 32] : 0);
}

__global__ void normaliseRows(float *out, const float *in, int columns) {
  const float *row = in + blockIdx.x * columns;
  float sum = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += row[i] * row[i];
  float scale = rsqrtf(blockSum(sum) / columns + 1e-5f);
  for (int i = threadIdx.x; i < columns; i += blockDim.x) out[blockIdx.x * columns + i] = row[i] * scale;
}
void normalise(float *out, const float *in, int columns) { normaliseRows<<<ROWS, 256>>>(out, in, columns); }

__global__ void softmaxRows(float *out, const float *in, int columns) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x, lane = thread % 32;
  in += thread / 32 * columns, out += thread / 32 * columns;
  float most = -INFINITY, sum = 0;
  for (int i = lane; i < columns; i += 32) most = fmaxf(most, in[i]);
  for (int gap = 16; gap > 0; gap /= 2) most = fmaxf(most, __shfl_xor_sync(~0u, most, gap));
  for (int i = lane; i < columns; i += 32) sum += out[i] = expf(in[i] - most);
  sum = warpSum(sum);
  for (int i = lane; i < columns; i += 32) out[i] /= sum;
}
void softmax(float *out, const float *in, int columns) { softmaxRows<<<ROWS / 4, 128>>>(out, in, columns); }

__global__ void dotProduct(float *out, const float *a, const float *b, int n) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}
void dot(float *out, const float *a, const float *b, int n) { *out = 0, dotProduct<<<1024, 256>>>(out, a, b, n); }

__global__ void mandelbrotSet(int *out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = escape(3.f * x / n - 2, 2.f * y / n - 1);
}
void mandelbrot(int *out, int n) { mandelbrotSet<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(out, n); }

__global__ void forces(float4 *out, const float4 *bodies, int n) {
  __shared__ float4 tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 own = bodies[i], sum = {};
  for (int first = 0; first < n; first += 256) {
    tile[threadIdx.x] = bodies[first + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 256; j++) {
      float x = tile[j].x - own.x, y = tile[j].y - own.y, z = tile[j].z - own.z;
      float inverse = rsqrtf(x * x + y * y + z * z + 0.01f), pull = tile[j].w * inverse * inverse * inverse;
      sum.x += x * pull, sum.y += y * pull, sum.z += z * pull;
    }
    __syncthreads();
  }
  out[i] = sum;
}
void nbody(float *out, const float *bodies, int n) { forces<<<n / 256, 256>>>((float4 *)out, (const float4 *)bodies, n); }

// A block computes 64 by 64 results, and a thread 4 by 4.
__global__ void tiledProduct(float *out, const float *a, const float *b, int n) {
  __shared__ float left[64][16], right[16][64];
  int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * 64, side = blockIdx.x * 64;
  float sums[4][4] = {};
  for (int first = 0; first < n; first += 16) {
    for (int i = 0; i < 4; i++) left[y + 16 * i][x] = a[(top + y + 16 * i) * n + first + x], right[y][x + 16 * i] = b[(first + y) * n + side + x + 16 * i];
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sums[i][j] += left[4 * y + i][k] * right[k][4 * x + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) out[(top + 4 * y + i) * n + side + 4 * x + j] = sums[i][j];
}
void product(float *out, const float *a, const float *b, int n) { tiledProduct<<<dim3(n / 64, n / 64), dim3(16, 16)>>>(out, a, b, n); }

// A thread has a query, and the block takes keys and values through shared memory, with a running softmax.
__global__ void flashAttention(float *out, const float *queries, const float *keys, const float *values, int tokens) {
  __shared__ float k[32][HEAD], v[32][HEAD];
  int head = blockIdx.y * tokens * HEAD, own = head + (blockIdx.x * blockDim.x + threadIdx.x) * HEAD;
  float query[HEAD], sums[HEAD] = {}, most = -INFINITY, total = 0;
  for (int d = 0; d < HEAD; d++) query[d] = queries[own + d];
  for (int first = 0; first < tokens; first += 32) {
    for (int i = threadIdx.x; i < 32 * HEAD; i += blockDim.x) k[i / HEAD][i % HEAD] = keys[head + first * HEAD + i], v[i / HEAD][i % HEAD] = values[head + first * HEAD + i];
    __syncthreads();
    for (int j = 0; j < 32; j++) {
      float score = 0;
      for (int d = 0; d < HEAD; d++) score += query[d] * k[j][d];
      float next = fmaxf(most, score /= 8), kept = __expf(most - next), weight = __expf(score - next);
      most = next, total = total * kept + weight;
      for (int d = 0; d < HEAD; d++) sums[d] = sums[d] * kept + weight * v[j][d];
    }
    __syncthreads();
  }
  for (int d = 0; d < HEAD; d++) out[own + d] = sums[d] / total;
}
void attention(float *out, const float *q, const float *k, const float *v, int tokens) { flashAttention<<<dim3(tokens / 64, HEADS), 64>>>(out, q, k, v, tokens); }

__global__ void layerNorm(float4 *out, const float4 *in, const float4 *weights, int quads) {
  int row = blockIdx.x * blockDim.y + threadIdx.y;
  in += row * quads, out += row * quads;
  float sum = 0, squares = 0;
  for (int i = threadIdx.x; i < quads; i += 32) {
    float4 x = in[i];
    sum += x.x + x.y + x.z + x.w, squares += x.x * x.x + x.y * x.y + x.z * x.z + x.w * x.w;
  }
  float mean = warpSum(sum) / (4 * quads), scale = rsqrtf(warpSum(squares) / (4 * quads) - mean * mean + 1e-5f);
  for (int i = threadIdx.x; i < quads; i += 32) {
    float4 x = in[i], w = weights[i];
    out[i] = {(x.x - mean) * scale * w.x, (x.y - mean) * scale * w.y, (x.z - mean) * scale * w.z, (x.w - mean) * scale * w.w};
  }
}
void layernorm(float *out, const float *in, const float *weights, int columns) {
  layerNorm<<<ROWS / 8, dim3(32, 8)>>>((float4 *)out, (const float4 *)in, (const float4 *)weights, columns / 4);
}

// A warp has a row, and eight lanes share a block of values. The first row is also the vector.
__global__ void quantisedRows(float *out, const Quantised *weights, int blocks) {
  const Quantised *row = weights + blockIdx.x * blocks;
  float sum = 0;
  for (int i = threadIdx.x / 8, part = threadIdx.x % 8; i < blocks; i += 4)
    sum += row[i].scale * weights[i].scale * __dp4a(((const int *)row[i].values)[part], ((const int *)weights[i].values)[part], 0);
  if (sum = warpSum(sum); threadIdx.x == 0) out[blockIdx.x] = sum;
}
void quantised(float *out, const Quantised *weights, int blocks) { quantisedRows<<<ROWS, 32>>>(out, weights, blocks); }

__global__ void sparseRows(float *out, const int *starts, const int *columns, const float *values, const float *x) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  float sum = 0;
  for (int i = starts[row] + threadIdx.x % 32; i < starts[row + 1]; i += 32) sum += values[i] * x[columns[i]];
  if (sum = warpSum(sum); threadIdx.x % 32 == 0) out[row] = sum;
}
void sparse(float *out, const int *starts, const int *columns, const float *values, const float *x, int rows) { sparseRows<<<rows / 4, 128>>>(out, starts, columns, values, x); }

__device__ int warpScan(int x) {
  for (int gap = 1; gap < 32; gap *= 2)
    if (int before = __shfl_up_sync(~0u, x, gap); threadIdx.x % 32 >= gap) x += before;
  return x;
}

__global__ void scanPieces(int *out, const int *in) {
  __shared__ int totals[32];
  int i = blockIdx.x * blockDim.x + threadIdx.x, warp = threadIdx.x / 32, x = warpScan(in[i]);
  if (threadIdx.x % 32 == 31) totals[warp] = x;
  __syncthreads();
  if (warp == 0) totals[threadIdx.x] = warpScan(totals[threadIdx.x]);
  __syncthreads();
  out[i] = x + (warp ? totals[warp - 1] : 0);
}
void scan(int *out, const int *in, int n) { scanPieces<<<n / PIECE, PIECE>>>(out, in); }

__global__ void bitonicSort(int *out, const int *in) {
  __shared__ int keys[PIECE];
  unsigned t = threadIdx.x;
  keys[t] = in[blockIdx.x * PIECE + t];
  for (unsigned size = 2; size <= PIECE; size *= 2)
    for (unsigned gap = size / 2; gap > 0; gap /= 2) {
      __syncthreads();
      if (unsigned other = t ^ gap; other > t)
        if (int x = keys[t], y = keys[other]; (x > y) == !(t & size)) keys[t] = y, keys[other] = x;
    }
  __syncthreads();
  out[blockIdx.x * PIECE + t] = keys[t];
}
void sort(int *out, const int *in, int n) { bitonicSort<<<n / PIECE, PIECE>>>(out, in); }

__global__ void convolve(float *out, const float *in, const float *filter, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2) return;
  float sum = 0;
  for (int i = -2; i <= 2; i++)
    for (int j = -2; j <= 2; j++) sum += in[(y + i) * n + x + j] * filter[(i + 2) * 5 + j + 2];
  out[y * n + x] = sum;
}
void convolution(float *out, const float *in, const float *filter, int n) { convolve<<<dim3(n / 32, n / 8), dim3(32, 8)>>>(out, in, filter, n); }

__global__ void countKeys(int *out, const int *keys, int n) {
  __shared__ int bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) atomicAdd(&bins[keys[i] & 255], 1);
  __syncthreads();
  atomicAdd(&out[threadIdx.x], bins[threadIdx.x]);
}
void histogram(int *out, const int *keys, int n) { memset(out, 0, 256 * sizeof *out), countKeys<<<128, 256>>>(out, keys, n); }

__global__ void walkPrices(float *out, int steps) {
  unsigned path = blockIdx.x * blockDim.x + threadIdx.x, state = path * 2654435761u;
  float price = 1;
  for (int i = 0; i < steps; i++) price *= step(state);
  out[path] = fmaxf(price - 1, 0);
}
void montecarlo(float *out, int steps) { walkPrices<<<PATHS / 256, 256>>>(out, steps); }

__global__ void addAll(float *out, const float *a, const float *b, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) out[i] = a[i] + b[i];
}
void single(float *out, const float *a, const float *b, int n) { addAll<<<1, 1>>>(out, a, b, n); }
