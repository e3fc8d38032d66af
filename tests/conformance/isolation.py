"""Running a function in a process of its own, so that a crash or a hang is only a result."""

import multiprocessing


class ProcessFailed(Exception):
    pass


def _answer(pipe, function, arguments):
    pipe.send(function(*arguments))


def isolated(function, *arguments, timeout):
    """Return `function(*arguments)`. An exception in it is printed, and raises ProcessFailed."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.Process(target=_answer, args=(sender, function, arguments))
    process.start()
    sender.close()
    try:
        if not receiver.poll(timeout):
            raise ProcessFailed(f"no result after {timeout:g} seconds")
        return receiver.recv()
    except EOFError:
        process.join()
        raise ProcessFailed(f"the process ended with code {process.exitcode}") from None
    finally:
        process.kill()
        process.join()
        receiver.close()
