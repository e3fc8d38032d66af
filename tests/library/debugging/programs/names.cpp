// Names and types that only C++ has.
// clang-format off
namespace {
volatile int hidden = 3;
}

namespace game {
enum class Mode : unsigned char { idle, running = 200 };

template <typename T, int Size> struct Pool {
    T items[Size];
    static int made;
};
template <typename T, int Size> int Pool<T, Size>::made = Size;

struct Body {
    int x = 1;
};

struct Player : Body {
    Mode mode = Mode::running;
    int &score;
    [[gnu::noinline]] Player(int &counter);
    [[gnu::noinline]] Player &operator+=(int by);
    [[gnu::noinline]] int hurt(int by) const;
    [[gnu::noinline]] int hurt(const Body &by) const;
};

int total = 40;
Player *current;
Pool<short, 3> pool = {{4, 5, 6}};
constexpr int limit = 99;

Player::Player(int &counter) : score(counter) {}

Player &Player::operator+=(int by) {
    static volatile int calls;
    calls = calls + 1;
    score += by;
    return *this;
}

int Player::hurt(int by) const {
    return x - by;
}

int Player::hurt(const Body &by) const {
    return x - by.x;
}

template <typename T> [[gnu::noinline]] static T clamp(T value, T high) {
    hidden = value;
    return value > high ? high : value;
}
} // namespace game

int main() {
    game::Player player(game::total);
    game::current = &player;
    for (;;) {
        player += game::clamp<int>(hidden, game::limit);
        hidden = player.hurt(game::Pool<short, 3>::made) + player.hurt(player);
    }
}
