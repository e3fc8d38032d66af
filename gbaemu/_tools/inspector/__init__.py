"""Looking into a frame: the notebook's widget, and the sheet that `gbaemu inspect` writes.

The browser (`static`) only shows controls and pictures. It sends a request, which `changes` turns
into arguments of `Frame.recompose`, and `view` and `panels` describe the result. Only `widget`
needs the extra `notebook`.
"""
