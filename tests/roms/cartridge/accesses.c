// Makes the bus accesses that tests/library/cartridge/script.py lists in the ROM, so that one
// program can drive every chip, on any emulator. It has no ID string and touches the cartridge only
// as told.
#include "guest.h"

enum { END, WRITE8, WRITE16, READ8, READ16, POLL8, POLL16, SEND_BITS, RECEIVE_BITS, WAIT_FRAMES };

typedef struct {
    u32 action, address, value;
} Step;

#define SCRIPT ((const Step *)(ROM + 0x1000))

static u16 bits[128];

// Reports the cycles that pass until the address reads as the value.
static void poll(const Step *step) {
    start_stopwatch();
    while ((step->action == POLL8 ? AT8(step->address) : AT16(step->address) & 1) != step->value) {
    }
    report(stop_stopwatch());
}

// The bits follow the step, one in each later step's value.
static const Step *send_bits(const Step *step) {
    for (u32 i = 0; i < step->value; i++)
        bits[i] = step[1 + i].value;
    start_dma(3, bits, (void *)step->address, step->value, 0);
    return step + step->value;
}

static void receive_bits(const Step *step) {
    start_dma(3, (void *)step->address, bits, step->value, 0);
    for (u32 i = 0; i < step->value; i++)
        report(bits[i] & 1);
}

void main(void) {
    WAITCNT = 0x4317; // eight waits for the save chips, as GBATEK asks
    for (const Step *step = SCRIPT; step->action != END; step++) {
        switch (step->action) {
        case WRITE8: AT8(step->address) = step->value; break;
        case WRITE16: AT16(step->address) = step->value; break;
        case READ8: report(AT8(step->address)); break;
        case READ16: report(AT16(step->address)); break;
        case POLL8:
        case POLL16: poll(step); break;
        case SEND_BITS: step = send_bits(step); break;
        case RECEIVE_BITS: receive_bits(step); break;
        case WAIT_FRAMES:
            for (u32 i = 0; i < step->value; i++)
                wait_for_line(0);
            break;
        }
    }
}
