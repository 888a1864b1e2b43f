extern "C" __global__ void mandelbrot(int* turns, int width, int height, int turns_max) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (column >= width || row >= height) return;
    float cx = 3.0f * column / width - 2.0f;
    float cy = 2.4f * row / height - 1.2f;
    float x = 0.0f, y = 0.0f;
    int turn = 0;
    while (turn < turns_max && x * x + y * y <= 4.0f) {
        float next = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next;
        turn++;
    }
    turns[row * width + column] = turn;
}
