"""The interrupts by name."""

# In the order of their bits in IE and IF.
IRQ_SOURCES = (
    *("vblank", "hblank", "vcount", "timer0", "timer1", "timer2", "timer3", "serial"),
    *("dma0", "dma1", "dma2", "dma3", "keypad", "gamepak"),
)


def irq_names(mask: int) -> list[str]:
    """Return the names of the interrupts in a mask."""
    return [name for bit, name in enumerate(IRQ_SOURCES) if mask >> bit & 1]
