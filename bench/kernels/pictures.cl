kernel void sobel(global const uchar *in, global uchar *out, uint width, uint height) {
  uint x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x + 1 >= width || y + 1 >= height)
    return;
  global const uchar *above = in + (y - 1) * width, *row = in + y * width, *below = in + (y + 1) * width;
  int across = above[x + 1] - above[x - 1] + 2 * (row[x + 1] - row[x - 1]) + below[x + 1] - below[x - 1];
  int down = below[x - 1] - above[x - 1] + 2 * (below[x] - above[x]) + below[x + 1] - above[x + 1];
  out[y * width + x] = min((int)(abs(across) + abs(down)) / 4, 255);
}

kernel void to_grey(global const uchar *rgb, global uchar *grey, int count) {
  int i = get_global_id(0);
  if (i < count)
    grey[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

kernel void blend(global const uchar *a, global const uchar *b, global uchar *out, int width, int weight) {
  int at = get_global_id(1) * width + get_global_id(0);
  out[at] = (a[at] * weight + b[at] * (256 - weight)) >> 8;
}
