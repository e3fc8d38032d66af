/* Music and effects: tone 1 chimes, tone 2 has the melody, the wave channel the bass, noise the
 * hi-hat and crashes, and FIFO A the drums. */
#pragma once

void sound_start(void);
/* Call once a frame. */
void sound_update(void);
void sound_chime(void);
void sound_crash(void);
