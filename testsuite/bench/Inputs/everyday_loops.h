// The CPU's side of everyday.cu.
#define FINISH()
#define PARALLEL _Pragma("omp parallel for") for

void normalise(float *out, const float *in, int columns) {
  PARALLEL (int row = 0; row < ROWS; row++) {
    const float *x = in + row * columns;
    float sum = 0;
    for (int i = 0; i < columns; i++) sum += x[i] * x[i];
    float scale = 1 / sqrtf(sum / columns + 1e-5f);
    for (int i = 0; i < columns; i++) out[row * columns + i] = x[i] * scale;
  }
}

inline void softmaxRow(float *out, const float *in, int n) {
  float most = in[0], sum = 0;
  for (int i = 0; i < n; i++) most = fmaxf(most, in[i]);
  for (int i = 0; i < n; i++) sum += out[i] = expf(in[i] - most);
  for (int i = 0; i < n; i++) out[i] /= sum;
}

void softmax(float *out, const float *in, int columns) {
  PARALLEL (int row = 0; row < ROWS; row++) softmaxRow(out + row * columns, in + row * columns, columns);
}

void dot(float *out, const float *a, const float *b, int n) {
  float sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  *out = sum;
}

void mandelbrot(int *out, int n) {
  PARALLEL (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) out[y * n + x] = escape(3.f * x / n - 2, 2.f * y / n - 1);
}

void nbody(float *out, const float *bodies, int n) {
  PARALLEL (int i = 0; i < n; i++) {
    float sumX = 0, sumY = 0, sumZ = 0;
    for (const float *own = bodies + 4 * i, *other = bodies; other < bodies + 4 * n; other += 4) {
      float x = other[0] - own[0], y = other[1] - own[1], z = other[2] - own[2];
      float inverse = 1 / sqrtf(x * x + y * y + z * z + 0.01f), pull = other[3] * inverse * inverse * inverse;
      sumX += x * pull, sumY += y * pull, sumZ += z * pull;
    }
    out[4 * i] = sumX, out[4 * i + 1] = sumY, out[4 * i + 2] = sumZ;
  }
}

void product(float *out, const float *a, const float *b, int n) {
  PARALLEL (int i = 0; i < n; i++) {
    memset(out + i * n, 0, n * sizeof *out);
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) out[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}

void attention(float *out, const float *q, const float *k, const float *v, int tokens) {
  PARALLEL (int own = 0; own < HEADS * tokens; own++) {
    int head = own / tokens * tokens * HEAD;
    float scores[TOKENS], weights[TOKENS], sums[HEAD] = {};
    for (int j = 0; j < tokens; j++) {
      float score = 0;
      for (int d = 0; d < HEAD; d++) score += q[own * HEAD + d] * k[head + j * HEAD + d];
      scores[j] = score / 8;
    }
    softmaxRow(weights, scores, tokens);
    for (int j = 0; j < tokens; j++)
      for (int d = 0; d < HEAD; d++) sums[d] += weights[j] * v[head + j * HEAD + d];
    memcpy(out + own * HEAD, sums, sizeof sums);
  }
}

void layernorm(float *out, const float *in, const float *weights, int columns) {
  PARALLEL (int row = 0; row < ROWS; row++) {
    const float *x = in + row * columns;
    float sum = 0, squares = 0;
    for (int i = 0; i < columns; i++) sum += x[i], squares += x[i] * x[i];
    float mean = sum / columns, scale = 1 / sqrtf(squares / columns - mean * mean + 1e-5f);
    for (int i = 0; i < columns; i++) out[row * columns + i] = (x[i] - mean) * scale * weights[i];
  }
}

void quantised(float *out, const Quantised *weights, int blocks) {
  PARALLEL (int row = 0; row < ROWS; row++) {
    float sum = 0;
    for (int i = 0; i < blocks; i++) {
      const Quantised &x = weights[row * blocks + i], &y = weights[i];
      int total = 0;
      for (int j = 0; j < 32; j++) total += x.values[j] * y.values[j];
      sum += x.scale * y.scale * total;
    }
    out[row] = sum;
  }
}

void sparse(float *out, const int *starts, const int *columns, const float *values, const float *x, int rows) {
  PARALLEL (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; i++) sum += values[i] * x[columns[i]];
    out[row] = sum;
  }
}

void scan(int *out, const int *in, int n) {
  PARALLEL (int first = 0; first < n; first += PIECE)
    for (int i = first, sum = 0; i < first + PIECE; i++) out[i] = sum += in[i];
}

void sort(int *out, const int *in, int n) {
  PARALLEL (int first = 0; first < n; first += PIECE) std::sort(out + first, std::copy_n(in + first, PIECE, out + first));
}

void convolution(float *__restrict out, const float *in, const float *filter, int n) {
  PARALLEL (int y = 2; y < n - 2; y++) {
#pragma omp simd
    for (int x = 2; x < n - 2; x++) {
      float sum = 0;
      for (int i = -2; i <= 2; i++)
        for (int j = -2; j <= 2; j++) sum += in[(y + i) * n + x + j] * filter[(i + 2) * 5 + j + 2];
      out[y * n + x] = sum;
    }
  }
}

void histogram(int *out, const int *keys, int n) {
  memset(out, 0, 256 * sizeof *out);
#pragma omp parallel for reduction(+ : out[ : 256])
  for (int i = 0; i < n; i++) out[keys[i] & 255]++;
}

void montecarlo(float *out, int steps) {
  PARALLEL (int first = 0; first < PATHS; first += 64) {
    unsigned states[64];
    float prices[64];
    for (int j = 0; j < 64; j++) states[j] = (first + j) * 2654435761u, prices[j] = 1;
    for (int i = 0; i < steps; i++)
      for (int j = 0; j < 64; j++) prices[j] *= step(states[j]);
    for (int j = 0; j < 64; j++) out[first + j] = fmaxf(prices[j] - 1, 0);
  }
}

void single(float *out, const float *a, const float *b, int n) {
  for (int i = 0; i < n; i++) out[i] = a[i] + b[i];
}
