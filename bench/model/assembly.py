"""Turns traced instructions into the assembly that is scheduled in their place."""

import re
import subprocess

AARCH64, X86_64 = "aarch64-linux-gnu", "x86_64-linux-gnu"
FEATURES = {AARCH64: "+v8.6a,+fullfp16,+sve2", X86_64: ""}
# Instructions to be timed as others.
STAND_INS = {
    AARCH64: [
        # llvm-mca cannot follow a call. A trace has the callee in it.
        (r"^bl\s", "b "),
        (r"^blr\s", "br "),
        (r"^ret$", "br x30"),
        # System calls and atomics are a handful, and some models lack them.
        (r"^(svc|swp|cas|ldadd|ldclr|ldset).*", "nop"),
        # Addresses change no time. Without them, unchanged code finds its cycles kept.
        (r"^((?:b|b\.\w+|[ct]bn?z|adrp?)\s.*)#-?\d+$", r"\1#0"),
        # The Neoverse models' patterns miss these, and time them as an addition: multiplies by one
        # lane, conversions of fixed-point numbers, and a narrowing shift without rounding.
        (r"^((?:mul|ml[as]|sqr?dmulh|sqrdml[as]h) v\d+\.(\w+), \S+ v\d+)\.\w\[\d\]", r"\1.\2"),
        (r"^((?:[su]cvtf|fcvtz[su]) v\S+ v\S+), #\d+", r"\1"),
        (r"^sqshrun(2?\s)", r"sqrshrun\1"),
        # The assembler takes this prefix only before its instruction. The tables time it as a copy.
        (r"^movprfx (z\d+).*(z\d+).*", r"mov \1.d, \2.d"),
    ],
    X86_64: [
        (r"^callq\s", "jmp "),
        (r"^retq$", "jmp 0"),
        (r"^(syscall|lock|rep|endbr64|data16|rex64).*", "nop"),
    ],
}


def store_of(vectors: int) -> str:
    """Matches st1 to st4 of so many whole vectors. It captures the first, and the address."""
    return rf"^st\d {{ v(\d+)\.(?:16b|8h|4s|2d)(?:, \S+?){{{vectors - 1}}} }}, (\[\w+\]).*"


# Some tables move several vectors to or from memory faster than the core moves them one by one.
# Those get the difference as extra loads or stores, on the same line.
EXTRA_TRANSFERS = {
    "tsv110": [
        (r"^ldp q\d+, (q\d+), (\[\w+).*", r"ldr \1, \2]; \g<0>"),
        *((store_of(n), r"str q\1, \2; " * n + r"\g<0>") for n in (2, 3, 4)),
    ],
    "neoverse-n1": [
        (store_of(2), r"str q\1, \2; \g<0>"),
        (store_of(3), r"str q\1, \2; str d\1, \2; \g<0>"),
        (store_of(4), r"str q\1, \2; str q\1, \2; \g<0>"),
    ],
    "neoverse-v1": [(r"^stn?p q\d+, (q\d+), (\[\w+).*", r"str \1, \2]; \g<0>")],
}

known: dict[tuple[str, str], str] = {}


def disassemble(codes: list[str], triple: str) -> list[str]:
    # llvm-mc gives some of x86's prefixes a line of their own, so a trap marks each end.
    trap, trap_name = {AARCH64: ("e0039fd6", "eret"), X86_64: ("f4", "hlt")}[triple]
    groups = (group for code in codes for group in (code, trap))
    text = "\n".join(f"[{' '.join(map(hex, bytes.fromhex(group)))}]" for group in groups)
    command = ["llvm-mc-19", "--disassemble", f"-triple={triple}", f"-mattr={FEATURES[triple]}"]
    listing = subprocess.run(command, input=text, capture_output=True, text=True).stdout
    comment = "//" if triple == AARCH64 else "#"
    bare = re.sub(rf"{comment}.*|\.text", "", listing)
    lines = [" ".join(part.split()) for part in bare.split(f"\t{trap_name}\n")[:-1]]
    if triple == X86_64:  # qemu also lists the start of an instruction that crosses a page
        return [line or "nop" for line in lines]
    if unknown := [code for code, line in zip(codes, lines, strict=True) if not line]:
        raise SystemExit(f"llvm-mc does not know these instructions: {' '.join(unknown[:10])}")
    return lines


def rewritten(line: str, rules: list[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        line = re.sub(pattern, replacement, line)
    return line


def assembly(codes: set[str], triple: str, cpu: str = "") -> dict[str, str]:
    """A line for each instruction, which is given as its bytes in hex."""
    if new := [code for code in codes if (triple, code) not in known]:
        for code, line in zip(new, disassemble(new, triple), strict=True):
            known[triple, code] = rewritten(line, STAND_INS[triple])
    return {code: rewritten(known[triple, code], EXTRA_TRANSFERS.get(cpu, [])) for code in codes}
