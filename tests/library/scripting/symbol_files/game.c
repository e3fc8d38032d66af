// A program whose symbols the tools write out in each of their forms. See the Makefile.
unsigned short hp = 100;
int score;
struct {
    short x, y;
    int lives;
} player;
static volatile int counter;
const char greeting[] = "hello";

int twice(int value);

__attribute__((target("arm"), noinline)) int arm_function(int value) {
    return value + counter++;
}

__attribute__((noinline)) static int a_static_function_with_a_long_name(int value) {
    static volatile int calls;
    return value + calls++;
}

void start(void) {
    for (;;)
        score = twice(arm_function(a_static_function_with_a_long_name(hp)));
}
