/* Kernels in the words that CUDA and OpenCL share, once kernels.cu or kernels.cl has defined these:
 * KERNEL, GLOBAL, SHARED, SYNC(), ADD(p, n), and TX, TY, BX, BY, WIDTH and BLOCKS for the indices. */
#define BLOCK 256
#define TILE 16

KERNEL reduction(GLOBAL float *out, GLOBAL const float *in, int n) {
  SHARED float part[BLOCK];
  int t = TX, i = BX * BLOCK + t;
  part[t] = i < n ? in[i] : 0;
  SYNC();
  for (int half_ = WIDTH / 2; half_ > 0; half_ /= 2) {
    if (t < half_) part[t] += part[t + half_];
    SYNC();
  }
  if (t == 0) out[BX] = part[0];
}

KERNEL scan(GLOBAL float *out, GLOBAL const float *in, int n) {
  SHARED float sums[BLOCK];
  int t = TX, i = BX * BLOCK + t;
  sums[t] = i < n ? in[i] : 0;
  SYNC();
  for (int reach = 1; reach < WIDTH; reach *= 2) {
    float before = t >= reach ? sums[t - reach] : 0;
    SYNC();
    sums[t] += before;
    SYNC();
  }
  if (i < n) out[i] = sums[t];
}

/* The square of an n by n matrix. */
KERNEL product(GLOBAL float *out, GLOBAL const float *in, int n) {
  SHARED float a[TILE][TILE], b[TILE][TILE];
  int x = TX, y = TY, column = BX * TILE + x, row = BY * TILE + y;
  float sum = 0;
  for (int at = 0; at < n; at += TILE) {
    a[y][x] = in[row * n + at + x];
    b[y][x] = in[(at + y) * n + column];
    SYNC();
    for (int k = 0; k < TILE; k++) sum += a[y][k] * b[k][x];
    SYNC();
  }
  out[row * n + column] = sum;
}

KERNEL stencil(GLOBAL float *out, GLOBAL const float *in, int n) {
  SHARED float near_[BLOCK + 6];
  int t = TX, i = BX * BLOCK + t;
  near_[t + 3] = in[i];
  if (t < 3) {
    near_[t] = i >= 3 ? in[i - 3] : 0;
    near_[t + BLOCK + 3] = i + BLOCK < n ? in[i + BLOCK] : 0;
  }
  SYNC();
  float sum = 0;
  for (int k = 0; k < 7; k++) sum += near_[t + k];
  out[i] = sum;
}

KERNEL transpose(GLOBAL float *out, GLOBAL const float *in, int n) {
  SHARED float tile[TILE][TILE + 1];
  int x = TX, y = TY;
  tile[y][x] = in[(BY * TILE + y) * n + BX * TILE + x];
  SYNC();
  out[(BX * TILE + y) * n + BY * TILE + x] = tile[x][y];
}

KERNEL histogram(GLOBAL float *out, GLOBAL const float *in, int n) {
  SHARED int bins[BLOCK];
  int t = TX;
  bins[t] = 0;
  SYNC();
  for (int i = BX * WIDTH + t; i < n; i += BLOCKS * WIDTH) ADD(&bins[(int)in[i] % BLOCK], 1);
  SYNC();
  out[BX * BLOCK + t] = bins[t];
}
