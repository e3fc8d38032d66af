/* Nothing is decoded ahead yet: the exact stepper runs every instruction. */
#include "core/cpu/fast/fast.h"
#include "core/machine.h"

bool fast_run(Gba *gba) {
    return (void)gba, false;
}
void shared_code_init(SharedCode *code) {
    (void)code;
}
void shared_code_free(SharedCode *code, size_t image_size) {
    (void)code, (void)image_size;
}
void code_cache_free(Gba *gba) {
    (void)gba;
}
void code_cache_clear(Gba *gba) {
    (void)gba;
}
void code_cache_timing_changed(Gba *gba) {
    (void)gba;
}
void code_cache_forget(Gba *gba, u32 offset) {
    (void)gba, (void)offset;
}
void code_cache_forget_range(Gba *gba, u32 offset, u32 size) {
    (void)gba, (void)offset, (void)size;
}
void code_cache_check(Gba *gba) {
    (void)gba;
}
