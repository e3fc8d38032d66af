"""Recording a run's picture and sound as a GIF or an MP4."""
