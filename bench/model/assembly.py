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
        # The Neoverse models' patterns miss these, and time them as an addition: a multiply by one
        # lane as four times faster than by a vector on N1, and a narrowing shift without rounding.
        (r"^((?:mul|ml[as])\s+v\d+\.(\w+), \S+ v\d+)\.\w\[\d\]", r"\1.\2"),
        (r"^sqshrun(2?\s)", r"sqrshrun\1"),
    ],
    X86_64: [
        (r"^callq\s", "jmp "),
        (r"^retq$", "jmp 0"),
        (r"^(syscall|lock|rep|endbr64|data16|rex64).*", "nop"),
    ],
}

known: dict[tuple[str, str], str] = {}


def disassemble(codes: list[str], triple: str) -> list[str]:
    # llvm-mc gives some of x86's prefixes a line of their own, so a trap marks each end.
    trap, trap_name = {AARCH64: ("e0039fd6", "eret"), X86_64: ("f4", "hlt")}[triple]
    text = "\n".join(" ".join(map(hex, bytes.fromhex(code + trap))) for code in codes)
    command = ["llvm-mc-19", "--disassemble", f"-triple={triple}", f"-mattr={FEATURES[triple]}"]
    listing = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    comment = "//" if triple == AARCH64 else "#"
    bare = re.sub(rf"{comment}.*|\.text", "", listing)
    lines = [" ".join(part.split()) for part in bare.split(f"\t{trap_name}\n")[:-1]]
    if unknown := [code for code, line in zip(codes, lines, strict=True) if not line]:
        raise SystemExit(f"llvm-mc does not know these instructions: {' '.join(unknown[:10])}")
    return lines


def assembly(codes: set[str], triple: str) -> dict[str, str]:
    """A line for each instruction, which is given as its bytes in hex."""
    if new := [code for code in codes if (triple, code) not in known]:
        for code, line in zip(new, disassemble(new, triple), strict=True):
            for pattern, replacement in STAND_INS[triple]:
                line = re.sub(pattern, replacement, line)
            known[triple, code] = line
    return {code: known[triple, code] for code in codes}
