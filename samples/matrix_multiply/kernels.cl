// c = a * b, for n x n matrices stored by rows. The host defines TILE, the side of a work-group, and BLOCK. It rounds
// the range up to whole groups, so work-items past the edge must not touch memory.

// Each work-item reads a whole row and a whole column.
kernel void naive(global const float* a, global const float* b, global float* c, int n) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= n || y >= n) return;
  float sum = 0.0f;
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  c[y * n + x] = sum;
}

float element(global const float* matrix, int n, int x, int y) { return x < n && y < n ? matrix[y * n + x] : 0.0f; }

// A group copies one tile of each matrix to local memory, where all its work-items use it.
kernel void tiled(global const float* a, global const float* b, global float* c, int n) {
  local float a_tile[TILE][TILE];
  local float b_tile[TILE][TILE];
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int column = get_local_id(0);
  const int row = get_local_id(1);
  float sum = 0.0f;
  for (int start = 0; start < n; start += TILE) {
    a_tile[row][column] = element(a, n, start + column, y);
    b_tile[row][column] = element(b, n, x, start + row);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) sum += a_tile[row][k] * b_tile[k][column];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (x < n && y < n) c[y * n + x] = sum;
}

// The same, but each work-item makes BLOCK results, TILE rows apart, so that each value from b serves them all.
kernel void blocked(global const float* a, global const float* b, global float* c, int n) {
  local float a_tiles[BLOCK][TILE][TILE];
  local float b_tile[TILE][TILE];
  const int column = get_local_id(0);
  const int row = get_local_id(1);
  const int x = get_global_id(0);
  const int y = get_group_id(1) * BLOCK * TILE + row;
  float sums[BLOCK] = {0.0f};
  for (int start = 0; start < n; start += TILE) {
#pragma unroll
    for (int i = 0; i < BLOCK; ++i) a_tiles[i][row][column] = element(a, n, start + column, y + i * TILE);
    b_tile[row][column] = element(b, n, x, start + row);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; ++k) {
      const float shared = b_tile[k][column];
#pragma unroll
      for (int i = 0; i < BLOCK; ++i) sums[i] += a_tiles[i][row][k] * shared;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int i = 0; i < BLOCK; ++i) {
    if (x < n && y + i * TILE < n) c[(y + i * TILE) * n + x] = sums[i];
  }
}
