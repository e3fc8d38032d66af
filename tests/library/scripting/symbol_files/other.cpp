// A second `counter`, and names that C++ mangles.
static volatile int counter;

namespace world {
int gravity = 3;

__attribute__((noinline)) int fall(int height, int time) {
    return height - gravity * time;
}
} // namespace world

extern "C" int twice(int value) {
    return world::fall(2 * value, counter++);
}
