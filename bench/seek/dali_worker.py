"""Runs the train recipe in DALI on one CPU thread: an epoch for each line of standard input.

It prints DALI's version, and then each epoch's seconds for an image. DALI has a Python of its own.
"""

import sys
import time

from nvidia import dali
from with_dali import flipped_crop

BATCH_SIZE = 50


def main() -> None:
    # Synchronous, so that no batch is made while the clock is stopped.
    pipeline = dali.Pipeline(
        batch_size=BATCH_SIZE,
        num_threads=1,
        device_id=None,
        seed=1,
        prefetch_queue_depth=1,
        exec_async=False,
        exec_pipelined=False,
        exec_dynamic=False,
    )
    with pipeline:
        files, _ = dali.fn.readers.file(file_root=sys.argv[1], shuffle_after_epoch=True, name="set")
        pipeline.set_outputs(
            dali.fn.crop_mirror_normalize(
                flipped_crop(files, 224), dtype=dali.types.UINT8, output_layout="CHW"
            )
        )
    pipeline.build()
    batches = max(pipeline.epoch_size("set") // BATCH_SIZE, 1)
    print(dali.__version__, flush=True)
    for _ in sys.stdin:
        start = time.perf_counter()
        for _ in range(batches):
            pipeline.run()
        print((time.perf_counter() - start) / (batches * BATCH_SIZE), flush=True)


if __name__ == "__main__":
    main()
