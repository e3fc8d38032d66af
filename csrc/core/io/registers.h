/* The one list of I/O registers, for C and for Python. Names and masks follow GBATEK. */
#ifndef CORE_IO_REGISTERS_H
#define CORE_IO_REGISTERS_H

enum { WRITE_ONLY = 0, IO_SIZE = 0x400 };

/* X(name, offset, size in bytes, bits that read back, bits that a write keeps) */
#define IO_REGISTERS(X)                                                                            \
    X(DISPCNT, 0x000, 2, 0xFFFF, 0xFFF7)                                                           \
    X(GREENSWAP, 0x002, 2, 0x0001, 0x0001)                                                         \
    X(DISPSTAT, 0x004, 2, 0xFF3F, 0xFF38)                                                          \
    X(VCOUNT, 0x006, 2, 0x00FF, 0x0000)                                                            \
    X(BG0CNT, 0x008, 2, 0xDFFF, 0xDFFF)                                                            \
    X(BG1CNT, 0x00A, 2, 0xDFFF, 0xDFFF)                                                            \
    X(BG2CNT, 0x00C, 2, 0xFFFF, 0xFFFF)                                                            \
    X(BG3CNT, 0x00E, 2, 0xFFFF, 0xFFFF)                                                            \
    X(BG0HOFS, 0x010, 2, WRITE_ONLY, 0x01FF)                                                       \
    X(BG0VOFS, 0x012, 2, WRITE_ONLY, 0x01FF)                                                       \
    X(BG1HOFS, 0x014, 2, WRITE_ONLY, 0x01FF)                                                       \
    X(BG1VOFS, 0x016, 2, WRITE_ONLY, 0x01FF)                                                       \
    X(BG2HOFS, 0x018, 2, WRITE_ONLY, 0x01FF)                                                       \
    X(BG2VOFS, 0x01A, 2, WRITE_ONLY, 0x01FF)                                                       \
    X(BG3HOFS, 0x01C, 2, WRITE_ONLY, 0x01FF)                                                       \
    X(BG3VOFS, 0x01E, 2, WRITE_ONLY, 0x01FF)                                                       \
    X(BG2PA, 0x020, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(BG2PB, 0x022, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(BG2PC, 0x024, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(BG2PD, 0x026, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(BG2X, 0x028, 4, WRITE_ONLY, 0x0FFFFFFF)                                                      \
    X(BG2Y, 0x02C, 4, WRITE_ONLY, 0x0FFFFFFF)                                                      \
    X(BG3PA, 0x030, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(BG3PB, 0x032, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(BG3PC, 0x034, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(BG3PD, 0x036, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(BG3X, 0x038, 4, WRITE_ONLY, 0x0FFFFFFF)                                                      \
    X(BG3Y, 0x03C, 4, WRITE_ONLY, 0x0FFFFFFF)                                                      \
    X(WIN0H, 0x040, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(WIN1H, 0x042, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(WIN0V, 0x044, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(WIN1V, 0x046, 2, WRITE_ONLY, 0xFFFF)                                                         \
    X(WININ, 0x048, 2, 0x3F3F, 0x3F3F)                                                             \
    X(WINOUT, 0x04A, 2, 0x3F3F, 0x3F3F)                                                            \
    X(MOSAIC, 0x04C, 2, WRITE_ONLY, 0xFFFF)                                                        \
    X(BLDCNT, 0x050, 2, 0x3FFF, 0x3FFF)                                                            \
    X(BLDALPHA, 0x052, 2, 0x1F1F, 0x1F1F)                                                          \
    X(BLDY, 0x054, 2, WRITE_ONLY, 0x001F)                                                          \
    X(SOUND1CNT_L, 0x060, 2, 0x007F, 0x007F)                                                       \
    X(SOUND1CNT_H, 0x062, 2, 0xFFC0, 0xFFFF)                                                       \
    X(SOUND1CNT_X, 0x064, 2, 0x4000, 0x47FF)                                                       \
    X(SOUND2CNT_L, 0x068, 2, 0xFFC0, 0xFFFF)                                                       \
    X(SOUND2CNT_H, 0x06C, 2, 0x4000, 0x47FF)                                                       \
    X(SOUND3CNT_L, 0x070, 2, 0x00E0, 0x00E0)                                                       \
    X(SOUND3CNT_H, 0x072, 2, 0xE000, 0xE0FF)                                                       \
    X(SOUND3CNT_X, 0x074, 2, 0x4000, 0x47FF)                                                       \
    X(SOUND4CNT_L, 0x078, 2, 0xFF00, 0xFF3F)                                                       \
    X(SOUND4CNT_H, 0x07C, 2, 0x40FF, 0x40FF)                                                       \
    X(SOUNDCNT_L, 0x080, 2, 0xFF77, 0xFF77)                                                        \
    X(SOUNDCNT_H, 0x082, 2, 0x770F, 0x770F)                                                        \
    X(SOUNDCNT_X, 0x084, 2, 0x008F, 0x0080)                                                        \
    X(SOUNDBIAS, 0x088, 2, 0xC3FE, 0xC3FE)                                                         \
    X(WAVE_RAM0, 0x090, 4, 0xFFFFFFFF, 0xFFFFFFFF)                                                 \
    X(WAVE_RAM1, 0x094, 4, 0xFFFFFFFF, 0xFFFFFFFF)                                                 \
    X(WAVE_RAM2, 0x098, 4, 0xFFFFFFFF, 0xFFFFFFFF)                                                 \
    X(WAVE_RAM3, 0x09C, 4, 0xFFFFFFFF, 0xFFFFFFFF)                                                 \
    X(FIFO_A, 0x0A0, 4, WRITE_ONLY, 0xFFFFFFFF)                                                    \
    X(FIFO_B, 0x0A4, 4, WRITE_ONLY, 0xFFFFFFFF)                                                    \
    X(DMA0SAD, 0x0B0, 4, WRITE_ONLY, 0x07FFFFFF)                                                   \
    X(DMA0DAD, 0x0B4, 4, WRITE_ONLY, 0x07FFFFFF)                                                   \
    X(DMA0CNT_L, 0x0B8, 2, WRITE_ONLY, 0x3FFF)                                                     \
    X(DMA0CNT_H, 0x0BA, 2, 0xF7E0, 0xF7E0)                                                         \
    X(DMA1SAD, 0x0BC, 4, WRITE_ONLY, 0x0FFFFFFF)                                                   \
    X(DMA1DAD, 0x0C0, 4, WRITE_ONLY, 0x07FFFFFF)                                                   \
    X(DMA1CNT_L, 0x0C4, 2, WRITE_ONLY, 0x3FFF)                                                     \
    X(DMA1CNT_H, 0x0C6, 2, 0xF7E0, 0xF7E0)                                                         \
    X(DMA2SAD, 0x0C8, 4, WRITE_ONLY, 0x0FFFFFFF)                                                   \
    X(DMA2DAD, 0x0CC, 4, WRITE_ONLY, 0x07FFFFFF)                                                   \
    X(DMA2CNT_L, 0x0D0, 2, WRITE_ONLY, 0x3FFF)                                                     \
    X(DMA2CNT_H, 0x0D2, 2, 0xF7E0, 0xF7E0)                                                         \
    X(DMA3SAD, 0x0D4, 4, WRITE_ONLY, 0x0FFFFFFF)                                                   \
    X(DMA3DAD, 0x0D8, 4, WRITE_ONLY, 0x0FFFFFFF)                                                   \
    X(DMA3CNT_L, 0x0DC, 2, WRITE_ONLY, 0xFFFF)                                                     \
    X(DMA3CNT_H, 0x0DE, 2, 0xFFE0, 0xFFE0)                                                         \
    X(TM0CNT_L, 0x100, 2, 0xFFFF, 0xFFFF)                                                          \
    X(TM0CNT_H, 0x102, 2, 0x00C3, 0x00C3)                                                          \
    X(TM1CNT_L, 0x104, 2, 0xFFFF, 0xFFFF)                                                          \
    X(TM1CNT_H, 0x106, 2, 0x00C7, 0x00C7)                                                          \
    X(TM2CNT_L, 0x108, 2, 0xFFFF, 0xFFFF)                                                          \
    X(TM2CNT_H, 0x10A, 2, 0x00C7, 0x00C7)                                                          \
    X(TM3CNT_L, 0x10C, 2, 0xFFFF, 0xFFFF)                                                          \
    X(TM3CNT_H, 0x10E, 2, 0x00C7, 0x00C7)                                                          \
    X(SIOMULTI0, 0x120, 2, 0xFFFF, 0xFFFF)                                                         \
    X(SIOMULTI1, 0x122, 2, 0xFFFF, 0xFFFF)                                                         \
    X(SIOMULTI2, 0x124, 2, 0xFFFF, 0xFFFF)                                                         \
    X(SIOMULTI3, 0x126, 2, 0xFFFF, 0xFFFF)                                                         \
    X(SIOCNT, 0x128, 2, 0x7FFF, 0x7FFF)                                                            \
    X(SIODATA8, 0x12A, 2, 0xFFFF, 0xFFFF)                                                          \
    X(KEYINPUT, 0x130, 2, 0x03FF, 0x0000)                                                          \
    X(KEYCNT, 0x132, 2, 0xC3FF, 0xC3FF)                                                            \
    X(RCNT, 0x134, 2, 0xC1FF, 0xC1FF)                                                              \
    X(JOYCNT, 0x140, 2, 0x0047, 0x0040)                                                            \
    X(JOY_RECV, 0x150, 4, 0xFFFFFFFF, 0x00000000)                                                  \
    X(JOY_TRANS, 0x154, 4, 0xFFFFFFFF, 0xFFFFFFFF)                                                 \
    X(JOYSTAT, 0x158, 2, 0x003A, 0x0030)                                                           \
    X(IE, 0x200, 2, 0x3FFF, 0x3FFF)                                                                \
    X(IF, 0x202, 2, 0x3FFF, 0x3FFF)                                                                \
    X(WAITCNT, 0x204, 2, 0x5FFF, 0x5FFF)                                                           \
    X(IME, 0x208, 2, 0x0001, 0x0001)                                                               \
    X(POSTFLG, 0x300, 1, 0x01, 0x01)

/* Further names for halfwords of that list. */
#define IO_ALIASES(X)                                                                              \
    X(SIODATA32, 0x120, 4, 0xFFFFFFFF, 0xFFFFFFFF)                                                 \
    X(SIOMLT_SEND, 0x12A, 2, 0xFFFF, 0xFFFF)                                                       \
    X(HALTCNT, 0x301, 1, WRITE_ONLY, 0x80)

enum {
#define X(name, offset, size, readable, writable) REG_##name = offset,
    IO_REGISTERS(X) IO_ALIASES(X)
#undef X
};

/* Where a register's halfword is kept: the last value written, less the bits that are not kept. */
#define IO_AT(gba, offset) ((gba)->hw.io[(offset) / 2])
#define IO(gba, name) IO_AT(gba, REG_##name)

#endif
