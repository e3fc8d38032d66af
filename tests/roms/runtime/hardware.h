// The hardware under GBATEK's names. A register is a variable in C, and its address in assembly.
#ifndef HARDWARE_H
#define HARDWARE_H

#ifdef __ASSEMBLER__
#define AT8(address) (address)
#define AT16(address) (address)
#define AT32(address) (address)
#else
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef signed char s8;
typedef short s16;
typedef int s32;
#define AT8(address) (*(volatile u8 *)(address))
#define AT16(address) (*(volatile u16 *)(address))
#define AT32(address) (*(volatile u32 *)(address))
#define IRQ_HANDLER (*(void (*volatile *)(void))IRQ_HANDLER_ADDRESS)
#endif

// Memory
#define EWRAM 0x02000000
#define IWRAM 0x03000000
#define IO 0x04000000
#define PALETTE 0x05000000
#define OBJ_PALETTE 0x05000200
#define VRAM 0x06000000
#define OBJ_VRAM 0x06010000
#define OAM 0x07000000
#define ROM 0x08000000
#define SRAM 0x0E000000
#define BIOS_IRQ_FLAGS AT16(0x03007FF8)
#define IRQ_HANDLER_ADDRESS 0x03007FFC

#define DISPCNT AT16(0x04000000)
#define GREENSWAP AT16(0x04000002)
#define DISPSTAT AT16(0x04000004)
#define VCOUNT AT16(0x04000006)
#define BGCNT(n) AT16(0x04000008 + 2 * (n))
#define BGHOFS(n) AT16(0x04000010 + 4 * (n))
#define BGVOFS(n) AT16(0x04000012 + 4 * (n))
#define BG2PA AT16(0x04000020)
#define BG2PB AT16(0x04000022)
#define BG2PC AT16(0x04000024)
#define BG2PD AT16(0x04000026)
#define BG2X AT32(0x04000028)
#define BG2Y AT32(0x0400002C)
#define BG3PA AT16(0x04000030)
#define BG3PB AT16(0x04000032)
#define BG3PC AT16(0x04000034)
#define BG3PD AT16(0x04000036)
#define BG3X AT32(0x04000038)
#define BG3Y AT32(0x0400003C)
#define WIN0H AT16(0x04000040)
#define WIN1H AT16(0x04000042)
#define WIN0V AT16(0x04000044)
#define WIN1V AT16(0x04000046)
#define WININ AT16(0x04000048)
#define WINOUT AT16(0x0400004A)
#define MOSAIC AT16(0x0400004C)
#define BLDCNT AT16(0x04000050)
#define BLDALPHA AT16(0x04000052)
#define BLDY AT16(0x04000054)

#define SOUND1CNT_L AT16(0x04000060)
#define SOUND1CNT_H AT16(0x04000062)
#define SOUND1CNT_X AT16(0x04000064)
#define SOUND2CNT_L AT16(0x04000068)
#define SOUND2CNT_H AT16(0x0400006C)
#define SOUND3CNT_L AT16(0x04000070)
#define SOUND3CNT_H AT16(0x04000072)
#define SOUND3CNT_X AT16(0x04000074)
#define SOUND4CNT_L AT16(0x04000078)
#define SOUND4CNT_H AT16(0x0400007C)
#define SOUNDCNT_L AT16(0x04000080)
#define SOUNDCNT_H AT16(0x04000082)
#define SOUNDCNT_X AT16(0x04000084)
#define SOUNDBIAS AT16(0x04000088)
#define WAVE_RAM(n) AT32(0x04000090 + 4 * (n))
#define FIFO_A AT32(0x040000A0)
#define FIFO_B AT32(0x040000A4)

#define DMASAD(n) AT32(0x040000B0 + 12 * (n))
#define DMADAD(n) AT32(0x040000B4 + 12 * (n))
#define DMACNT(n) AT32(0x040000B8 + 12 * (n))
#define DMACNT_L(n) AT16(0x040000B8 + 12 * (n))
#define DMACNT_H(n) AT16(0x040000BA + 12 * (n))
#define TMCNT(n) AT32(0x04000100 + 4 * (n))
#define TMCNT_L(n) AT16(0x04000100 + 4 * (n))
#define TMCNT_H(n) AT16(0x04000102 + 4 * (n))

#define SIODATA32 AT32(0x04000120)
#define SIOMULTI(n) AT16(0x04000120 + 2 * (n))
#define SIOCNT AT16(0x04000128)
#define SIODATA8 AT16(0x0400012A)
#define KEYINPUT AT16(0x04000130)
#define KEYCNT AT16(0x04000132)
#define RCNT AT16(0x04000134)
#define JOYCNT AT16(0x04000140)
#define JOY_RECV AT32(0x04000150)
#define JOY_TRANS AT32(0x04000154)
#define JOYSTAT AT16(0x04000158)

#define IE AT16(0x04000200)
#define IF AT16(0x04000202)
#define WAITCNT AT16(0x04000204)
#define IME AT16(0x04000208)
#define POSTFLG AT8(0x04000300)
#define HALTCNT AT8(0x04000301)

// Cycles
#define LINE_CYCLES 1232
#define FRAME_CYCLES 280896

// DISPCNT, beside the mode in its low bits
#define HBLANK_FREE 0x0020
#define OBJ_1D 0x0040
#define FORCED_BLANK 0x0080
#define SHOW_BG0 0x0100
#define SHOW_BG1 0x0200
#define SHOW_BG2 0x0400
#define SHOW_BG3 0x0800
#define SHOW_OBJ 0x1000

// DISPSTAT, beside the line to match in its high byte
#define IN_VBLANK 0x01
#define IN_HBLANK 0x02
#define VCOUNT_MATCHES 0x04
#define VBLANK_IRQ_ON 0x08
#define HBLANK_IRQ_ON 0x10
#define VCOUNT_IRQ_ON 0x20

// DMACNT_H
#define DMA_TO_DOWN 0x0020
#define DMA_TO_FIXED 0x0040
#define DMA_TO_RELOAD 0x0060
#define DMA_FROM_DOWN 0x0080
#define DMA_FROM_FIXED 0x0100
#define DMA_REPEAT 0x0200
#define DMA_WORDS 0x0400
#define DMA_AT_VBLANK 0x1000
#define DMA_AT_HBLANK 0x2000
#define DMA_SPECIAL 0x3000
#define DMA_IRQ_ON 0x4000
#define DMA_ON 0x8000

// TMCNT_H
#define TIMER_BY_64 0x01
#define TIMER_BY_256 0x02
#define TIMER_BY_1024 0x03
#define TIMER_CASCADE 0x04
#define TIMER_IRQ_ON 0x40
#define TIMER_ON 0x80

// SIOCNT
#define SIO_INTERNAL_CLOCK 0x0001
#define SIO_2_MHZ 0x0002
#define SIO_SI 0x0004
#define SIO_SD 0x0008
#define SIO_START 0x0080
#define SIO_32_BITS 0x1000
#define SIO_MULTIPLAYER 0x2000
#define SIO_IRQ_ON 0x4000

// IE and IF
#define IRQ_VBLANK 0x0001
#define IRQ_HBLANK 0x0002
#define IRQ_VCOUNT 0x0004
#define IRQ_TIMER(n) (0x0008 << (n))
#define IRQ_SERIAL 0x0080
#define IRQ_DMA(n) (0x0100 << (n))
#define IRQ_KEYPAD 0x1000

// BIOS calls
#define SWI_SOFT_RESET 0x00
#define SWI_REGISTER_RAM_RESET 0x01
#define SWI_HALT 0x02
#define SWI_STOP 0x03
#define SWI_INTR_WAIT 0x04
#define SWI_VBLANK_INTR_WAIT 0x05
#define SWI_DIV 0x06
#define SWI_DIV_ARM 0x07
#define SWI_SQRT 0x08
#define SWI_ARC_TAN 0x09
#define SWI_ARC_TAN2 0x0A
#define SWI_CPU_SET 0x0B
#define SWI_CPU_FAST_SET 0x0C
#define SWI_CHECKSUM 0x0D
#define SWI_BG_AFFINE_SET 0x0E
#define SWI_OBJ_AFFINE_SET 0x0F
#define SWI_BIT_UNPACK 0x10
#define SWI_LZ77_WRAM 0x11
#define SWI_LZ77_VRAM 0x12
#define SWI_HUFFMAN 0x13
#define SWI_RL_WRAM 0x14
#define SWI_RL_VRAM 0x15
#define SWI_DIFF8_WRAM 0x16
#define SWI_DIFF8_VRAM 0x17
#define SWI_DIFF16 0x18
#define SWI_SOUND_BIAS 0x19
#define SWI_SOUND_INIT 0x1A
#define SWI_SOUND_MODE 0x1B
#define SWI_SOUND_MAIN 0x1C
#define SWI_SOUND_VSYNC 0x1D
#define SWI_SOUND_CHANNEL_CLEAR 0x1E
#define SWI_MIDI_KEY_TO_FREQ 0x1F
#define SWI_MULTI_BOOT 0x25
#define SWI_HARD_RESET 0x26
#define SWI_CUSTOM_HALT 0x27
#define SWI_SOUND_VSYNC_OFF 0x28
#define SWI_SOUND_VSYNC_ON 0x29
#define SWI_SOUND_JUMP_LIST 0x2A

// CpuSet's and CpuFastSet's mode, beside the count
#define SET_FILL 0x01000000
#define SET_WORDS 0x04000000

#endif
