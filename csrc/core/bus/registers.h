/* The one list of I/O registers, for C and for Python. Names and masks follow GBATEK. */
#ifndef CORE_BUS_REGISTERS_H
#define CORE_BUS_REGISTERS_H

enum { WRITE_ONLY = 0, IO_SIZE = 0x400 };

/* X(name, offset, size in bytes, bits that read back, bits that a write keeps, device in io.c) */
#define IO_REGISTERS(X)                                                                            \
    X(DISPCNT, 0x000, 2, 0xFFFF, 0xFFF7, PICTURE)                                                  \
    X(GREENSWAP, 0x002, 2, 0x0001, 0x0001, PICTURE)                                                \
    X(DISPSTAT, 0x004, 2, 0xFF3F, 0xFF38, DISPSTAT)                                                \
    X(VCOUNT, 0x006, 2, 0x00FF, 0x0000, VCOUNT)                                                    \
    X(BG0CNT, 0x008, 2, 0xDFFF, 0xDFFF, PICTURE)                                                   \
    X(BG1CNT, 0x00A, 2, 0xDFFF, 0xDFFF, PICTURE)                                                   \
    X(BG2CNT, 0x00C, 2, 0xFFFF, 0xFFFF, PICTURE)                                                   \
    X(BG3CNT, 0x00E, 2, 0xFFFF, 0xFFFF, PICTURE)                                                   \
    X(BG0HOFS, 0x010, 2, WRITE_ONLY, 0x01FF, PICTURE)                                              \
    X(BG0VOFS, 0x012, 2, WRITE_ONLY, 0x01FF, PICTURE)                                              \
    X(BG1HOFS, 0x014, 2, WRITE_ONLY, 0x01FF, PICTURE)                                              \
    X(BG1VOFS, 0x016, 2, WRITE_ONLY, 0x01FF, PICTURE)                                              \
    X(BG2HOFS, 0x018, 2, WRITE_ONLY, 0x01FF, PICTURE)                                              \
    X(BG2VOFS, 0x01A, 2, WRITE_ONLY, 0x01FF, PICTURE)                                              \
    X(BG3HOFS, 0x01C, 2, WRITE_ONLY, 0x01FF, PICTURE)                                              \
    X(BG3VOFS, 0x01E, 2, WRITE_ONLY, 0x01FF, PICTURE)                                              \
    X(BG2PA, 0x020, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(BG2PB, 0x022, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(BG2PC, 0x024, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(BG2PD, 0x026, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(BG2X, 0x028, 4, WRITE_ONLY, 0x0FFFFFFF, PICTURE)                                             \
    X(BG2Y, 0x02C, 4, WRITE_ONLY, 0x0FFFFFFF, PICTURE)                                             \
    X(BG3PA, 0x030, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(BG3PB, 0x032, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(BG3PC, 0x034, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(BG3PD, 0x036, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(BG3X, 0x038, 4, WRITE_ONLY, 0x0FFFFFFF, PICTURE)                                             \
    X(BG3Y, 0x03C, 4, WRITE_ONLY, 0x0FFFFFFF, PICTURE)                                             \
    X(WIN0H, 0x040, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(WIN1H, 0x042, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(WIN0V, 0x044, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(WIN1V, 0x046, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                                \
    X(WININ, 0x048, 2, 0x3F3F, 0x3F3F, PICTURE)                                                    \
    X(WINOUT, 0x04A, 2, 0x3F3F, 0x3F3F, PICTURE)                                                   \
    X(MOSAIC, 0x04C, 2, WRITE_ONLY, 0xFFFF, PICTURE)                                               \
    X(BLDCNT, 0x050, 2, 0x3FFF, 0x3FFF, PICTURE)                                                   \
    X(BLDALPHA, 0x052, 2, 0x1F1F, 0x1F1F, PICTURE)                                                 \
    X(BLDY, 0x054, 2, WRITE_ONLY, 0x001F, PICTURE)                                                 \
    X(SOUND1CNT_L, 0x060, 2, 0x007F, 0x007F, SOUND)                                                \
    X(SOUND1CNT_H, 0x062, 2, 0xFFC0, 0xFFFF, SOUND)                                                \
    X(SOUND1CNT_X, 0x064, 2, 0x4000, 0x47FF, SOUND)                                                \
    X(SOUND2CNT_L, 0x068, 2, 0xFFC0, 0xFFFF, SOUND)                                                \
    X(SOUND2CNT_H, 0x06C, 2, 0x4000, 0x47FF, SOUND)                                                \
    X(SOUND3CNT_L, 0x070, 2, 0x00E0, 0x00E0, SOUND)                                                \
    X(SOUND3CNT_H, 0x072, 2, 0xE000, 0xE0FF, SOUND)                                                \
    X(SOUND3CNT_X, 0x074, 2, 0x4000, 0x47FF, SOUND)                                                \
    X(SOUND4CNT_L, 0x078, 2, 0xFF00, 0xFF3F, SOUND)                                                \
    X(SOUND4CNT_H, 0x07C, 2, 0x40FF, 0x40FF, SOUND)                                                \
    X(SOUNDCNT_L, 0x080, 2, 0xFF77, 0xFF77, SOUND)                                                 \
    X(SOUNDCNT_H, 0x082, 2, 0x770F, 0x770F, SOUND)                                                 \
    X(SOUNDCNT_X, 0x084, 2, 0x008F, 0x0080, SOUND)                                                 \
    X(SOUNDBIAS, 0x088, 2, 0xC3FE, 0xC3FE, SOUND)                                                  \
    X(WAVE_RAM0, 0x090, 4, 0xFFFFFFFF, 0xFFFFFFFF, SOUND)                                          \
    X(WAVE_RAM1, 0x094, 4, 0xFFFFFFFF, 0xFFFFFFFF, SOUND)                                          \
    X(WAVE_RAM2, 0x098, 4, 0xFFFFFFFF, 0xFFFFFFFF, SOUND)                                          \
    X(WAVE_RAM3, 0x09C, 4, 0xFFFFFFFF, 0xFFFFFFFF, SOUND)                                          \
    X(FIFO_A, 0x0A0, 4, WRITE_ONLY, 0xFFFFFFFF, FIFO)                                              \
    X(FIFO_B, 0x0A4, 4, WRITE_ONLY, 0xFFFFFFFF, FIFO)                                              \
    X(DMA0SAD, 0x0B0, 4, WRITE_ONLY, 0xFFFFFFFF, MEMORY)                                           \
    X(DMA0DAD, 0x0B4, 4, WRITE_ONLY, 0xFFFFFFFF, MEMORY)                                           \
    X(DMA0CNT_L, 0x0B8, 2, WRITE_ONLY, 0xFFFF, MEMORY)                                             \
    X(DMA0CNT_H, 0x0BA, 2, 0xF7E0, 0xF7E0, DMA_CONTROL)                                            \
    X(DMA1SAD, 0x0BC, 4, WRITE_ONLY, 0xFFFFFFFF, MEMORY)                                           \
    X(DMA1DAD, 0x0C0, 4, WRITE_ONLY, 0xFFFFFFFF, MEMORY)                                           \
    X(DMA1CNT_L, 0x0C4, 2, WRITE_ONLY, 0xFFFF, MEMORY)                                             \
    X(DMA1CNT_H, 0x0C6, 2, 0xF7E0, 0xF7E0, DMA_CONTROL)                                            \
    X(DMA2SAD, 0x0C8, 4, WRITE_ONLY, 0xFFFFFFFF, MEMORY)                                           \
    X(DMA2DAD, 0x0CC, 4, WRITE_ONLY, 0xFFFFFFFF, MEMORY)                                           \
    X(DMA2CNT_L, 0x0D0, 2, WRITE_ONLY, 0xFFFF, MEMORY)                                             \
    X(DMA2CNT_H, 0x0D2, 2, 0xF7E0, 0xF7E0, DMA_CONTROL)                                            \
    X(DMA3SAD, 0x0D4, 4, WRITE_ONLY, 0xFFFFFFFF, MEMORY)                                           \
    X(DMA3DAD, 0x0D8, 4, WRITE_ONLY, 0xFFFFFFFF, MEMORY)                                           \
    X(DMA3CNT_L, 0x0DC, 2, WRITE_ONLY, 0xFFFF, MEMORY)                                             \
    X(DMA3CNT_H, 0x0DE, 2, 0xFFE0, 0xFFE0, DMA_CONTROL)                                            \
    X(TM0CNT_L, 0x100, 2, 0xFFFF, 0xFFFF, TIMER_COUNT)                                             \
    X(TM0CNT_H, 0x102, 2, 0x00C3, 0x00C3, TIMER_CONTROL)                                           \
    X(TM1CNT_L, 0x104, 2, 0xFFFF, 0xFFFF, TIMER_COUNT)                                             \
    X(TM1CNT_H, 0x106, 2, 0x00C7, 0x00C7, TIMER_CONTROL)                                           \
    X(TM2CNT_L, 0x108, 2, 0xFFFF, 0xFFFF, TIMER_COUNT)                                             \
    X(TM2CNT_H, 0x10A, 2, 0x00C7, 0x00C7, TIMER_CONTROL)                                           \
    X(TM3CNT_L, 0x10C, 2, 0xFFFF, 0xFFFF, TIMER_COUNT)                                             \
    X(TM3CNT_H, 0x10E, 2, 0x00C7, 0x00C7, TIMER_CONTROL)                                           \
    X(SIOMULTI0, 0x120, 2, 0xFFFF, 0xFFFF, SERIAL)                                                 \
    X(SIOMULTI1, 0x122, 2, 0xFFFF, 0xFFFF, SERIAL)                                                 \
    X(SIOMULTI2, 0x124, 2, 0xFFFF, 0xFFFF, SERIAL)                                                 \
    X(SIOMULTI3, 0x126, 2, 0xFFFF, 0xFFFF, SERIAL)                                                 \
    X(SIOCNT, 0x128, 2, 0x7FFF, 0x7FFF, SERIAL)                                                    \
    X(SIODATA8, 0x12A, 2, 0xFFFF, 0xFFFF, SERIAL)                                                  \
    X(KEYINPUT, 0x130, 2, 0x03FF, 0x0000, KEYINPUT)                                                \
    X(KEYCNT, 0x132, 2, 0xC3FF, 0xC3FF, KEYCNT)                                                    \
    X(RCNT, 0x134, 2, 0xC1FF, 0xC1FF, SERIAL)                                                      \
    X(JOYCNT, 0x140, 2, 0x0047, 0x0040, SERIAL)                                                    \
    X(JOY_RECV, 0x150, 4, 0xFFFFFFFF, 0x00000000, SERIAL)                                          \
    X(JOY_TRANS, 0x154, 4, 0xFFFFFFFF, 0xFFFFFFFF, SERIAL)                                         \
    X(JOYSTAT, 0x158, 2, 0x003A, 0x0030, SERIAL)                                                   \
    X(IE, 0x200, 2, 0x3FFF, 0x3FFF, IRQ_ENABLE)                                                    \
    X(IF, 0x202, 2, 0x3FFF, 0x3FFF, IF)                                                            \
    X(WAITCNT, 0x204, 2, 0x5FFF, 0x5FFF, WAITCNT)                                                  \
    X(IME, 0x208, 2, 0x0001, 0x0001, IRQ_ENABLE)                                                   \
    X(POSTFLG, 0x300, 1, 0x01, 0x01, POWER)

/* Further names for halfwords of that list. */
#define IO_ALIASES(X)                                                                              \
    X(SIODATA32, 0x120, 4, 0xFFFFFFFF, 0xFFFFFFFF, SERIAL)                                         \
    X(SIOMLT_SEND, 0x12A, 2, 0xFFFF, 0xFFFF, SERIAL)                                               \
    X(HALTCNT, 0x301, 1, WRITE_ONLY, 0x80, POWER)

enum {
#define X(name, offset, size, readable, writable, device) REG_##name = offset,
    IO_REGISTERS(X) IO_ALIASES(X)
#undef X
};

/* Where a register's halfword is kept: the last value written, less the bits that are not kept. */
#define IO_AT(gba, offset) ((gba)->hw.io[(offset) / 2])
#define IO(gba, name) IO_AT(gba, REG_##name)

#endif
