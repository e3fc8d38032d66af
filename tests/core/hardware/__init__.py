"""The CPU's timing and the devices, as small guest programs see them."""
