// The same bugs as in game.c, in a game that is made of classes and templates.
// clang-format off
using uintptr_t = __UINTPTR_TYPE__;

#include "hardware.h"

extern "C" void enable_irqs(u32 mask, void (*callback)(u32 flags));
extern "C" int main(int planted);

namespace hw {
template <typename T> struct Port {
    uintptr_t address;
    [[gnu::always_inline]] volatile T &operator*() const {
        uintptr_t hidden = address;
        asm volatile("" : "+r"(hidden));
        return *reinterpret_cast<volatile T *>(hidden);
    }
};

template <int Number> [[gnu::always_inline]] inline void bios(u32 a = 0, u32 b = 0, u32 c = 0) {
    register u32 r0 asm("r0") = a, r1 asm("r1") = b, r2 asm("r2") = c;
    asm volatile("swi %c3" : "+r"(r0), "+r"(r1), "+r"(r2) : "i"(Number) : "r3", "memory");
}

template <int Channel> struct Dma {
    [[gnu::noinline]] static void copy(const void *from, uintptr_t to, u32 words) {
        DMASAD(Channel) = reinterpret_cast<u32>(from);
        DMADAD(Channel) = to;
        DMACNT(Channel) = u32(DMA_ON | DMA_WORDS) << 16 | words; // 11 dma
    }
};
} // namespace hw

namespace game {
int bug, frame;
volatile u32 sink;
alignas(4) u8 packet[16];
const u32 tile[8] = {~0u, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u, ~0u};
[[gnu::section(".ewram_bss")]] u32 overlay[64];

bool has(int number) {
    return bug == number && frame >= 5;
}

template <typename T> [[gnu::always_inline]] inline T *opaque(const void *pointer) {
    asm volatile("" : "+r"(pointer));
    return static_cast<T *>(const_cast<void *>(pointer));
}

struct Actor {
    int hp = 10;
    [[gnu::noinline]] int health() const {
        return *const_cast<const volatile int *>(&hp); // 1 null
    }
    [[gnu::noinline]] Actor &operator-=(int damage) {
        *const_cast<volatile int *>(&hp) = damage; // 2 null, 4 rom_write, 8 misaligned
        return *this;
    }
    virtual void act() {
        sink = sink + 1;
    }
};

template <int Size> [[gnu::noinline]] int search(int left) { // 13 stack_overflow, 14 stack_overflow
    volatile int room[Size];
    room[0] = left;
    return left ? search<Size>(left - 1) + room[0] : 0;
}

class Scene {
    Actor hero;
    int lives = 3;

    [[gnu::noinline]] void touch_memory() {
        sink = u32((has(1) ? opaque<Actor>(nullptr) : &hero)->health());
        const void *victim = has(2) ? nullptr : has(4) ? (void *)tile : &hero;
        *opaque<Actor>(has(8) ? packet + 1 : victim) -= 1;
        if (has(3))
            *hw::Port<u32>{0x01000000} = 1; // 3 unmapped
        if (has(5))
            *hw::Port<u8>{PALETTE + 3} = 1; // 5 byte_write
        if (has(9))
            sink = *hw::Port<u16>{0x04000054}; // 9 write_only
        if (has(10))
            *hw::Port<u16>{0x04000130} = 1; // 10 read_only
        if (has(26))
            *hw::Port<u16>{SRAM} = 1; // 26 save_width
        if (has(32))
            *hw::Port<u16>{0x04000010} = *opaque<u16>(overlay); // 32 uninitialised
    }

  public:
    [[gnu::noinline]] void show() {
        for (int i = 0; i < 128; i++) {
            u32 entry = i < (has(21) ? 30 : 4) ? u32(0xC000 | (frame + i) % 128) << 16 : 0x200;
            AT32(OAM + 8 * i) = entry; // 20 missed_vblank, 21 sprites_dropped
        }
    }

    [[gnu::noinline]] void update() {
        touch_memory();
        hw::Dma<3>::copy(tile, OBJ_VRAM, 8);
        if (has(11))
            hw::Dma<0>::copy(tile, OBJ_VRAM, 8);
        if (has(18))
            hw::bios<SWI_CPU_SET>(u32(packet), ROM, 4); // 18 bios_call
        static void (*empty[1])();
        static void (*stale[1])();
        stale[0] = reinterpret_cast<void (*)()>(overlay);
        const void *zombie[] = {has(22) ? empty : stale};
        opaque<Actor>(has(22) || has(24) ? (void *)zombie : &hero)->act(); // 22 crash, 24 crash
        asm volatile("" ::"r"(zombie) : "memory");
        sink = u32(search<40>(has(13) ? 220 : 3));
        lives = has(16) ? int(opaque<int>(nullptr)) : lives;
        sink = u32(frame % lives); // 16 division_by_zero
        if (has(15))
            IE = IRQ_TIMER(0);
        if (has(23))
            IRQ_HANDLER = nullptr;
    }
};
} // namespace game

int main(int planted) {
    using namespace game;
    bug = planted;
    Scene scene;
    AT16(OBJ_PALETTE + 30) = 0x7FFF;
    DISPCNT = SHOW_OBJ | OBJ_1D;
    DISPSTAT = 0x08;
    enable_irqs(IRQ_VBLANK, [](u32) { sink = has(14) ? u32(search<100>(0)) : 0; });
    for (;; frame++) {
        hw::bios<SWI_VBLANK_INTR_WAIT>(); // 15 endless_wait, 23 crash
        TMCNT(0) = (TIMER_ON | 3) << 16;
        while (has(20) && TMCNT_L(0) < 100)
            sink = 0;
        TMCNT(0) = 0;
        scene.show();
        scene.update();
    }
}
