"""What is known about the targets that are missed. `--check` prints a reason only for a miss."""

REASONS = {
    "x86 copies": "The flipped forms are bound by instructions where `memcpy` is bound by the "
    "cache, so they lose most when the core's other thread is busy. Where the CPU has AVX-512, "
    "`memcpy` may use it, and Lanefeed uses AVX2.",
    "augment kernels": "A histogram takes one store for each byte, as Pillow's does, and equalize "
    "is mostly that. A nearest warp takes two loads and a store for each pixel, and where it only "
    "scales, Pillow is already within a few times of a plain copy.",
    "decoding": "Augmenting takes about a tenth of Lanefeed's time or less, and decoding most of "
    "the rest. A first epoch also skims each whole file for its index, and touches new buffers.",
    "new buffers": "The first epoch is short, and it touches the batches' buffers for the first "
    "time. A virtual machine may have to get those pages from its host, at a cost that varies.",
    "x86 lead": "At 1920×1080, cykooz.resizer's bilinear and bicubic are about level with "
    "Lanefeed's. They cut the weights short, so they do not give Pillow's bytes.",
    "shards": "Reading is a small part of a sample's time, so the two are close enough for a "
    "run's noise to put either ahead.",
    "accelerate, own class": "A first epoch must read every symbol of a JPEG before it can skip "
    "any. And about half of what is left is Python that still runs: Pillow's reading of the "
    "header, and the steps' own code and draws.",
    "accelerate, examples": "The data set's own work is not made faster, such as reading Parquet "
    "or tar files, or transforming masks and boxes. With a light recipe, it and the steps' Python "
    "take about as long as the native work.",
    "accelerate, little": "Nearly all calls are passed straight on, so the two ways are close "
    "enough for a run's noise to put either ahead.",
    "Arm sample": "Decoding is about two thirds of a warm sample, and most of that is Huffman "
    "codes, which are read by scalar instructions.",
    "Arm augment kernels": "A histogram stores a counter for each byte, and `nearest` loads and "
    "stores each pixel, much as Pillow does. A table takes four wide look-ups for 16 bytes. "
    "Pillow's grey is vector code too. The Kunpeng's model multiplies integers on one pipe, which "
    "bounds its blends. The box blur and the bilinear warps are bound by their vector "
    "instructions. At sigma 2, torchvision's blur does more work than Pillow's, which stands in "
    "for it.",
}
