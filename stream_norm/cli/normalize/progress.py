"""A progress bar on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def show_progress(name: str, total_bytes: int | None, enabled: bool) -> Iterator[Callable[[int, int], None]]:
    """Gives a function to call with the bytes read and the records written so far."""
    if not enabled:
        yield lambda bytes_read, written: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    with Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[written]:,} posts"),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        refresh_per_second=4,
        transient=True,
        redirect_stdout=False,
    ) as progress:
        task = progress.add_task(name, total=total_bytes, written=0)
        yield lambda bytes_read, written: progress.update(task, completed=bytes_read, written=written)
