"""The C driver of a core with registers: `hashcore.c` and `hashcore.h`, renamed, and a header."""

import re
from pathlib import Path

from hashsoc.gateware.bus import register_map
from hashsoc.gateware.bus.selection import Selection

PLACEHOLDER = "hashcore"


def files(selection: Selection, module: str) -> dict[str, str]:
    def renamed(suffix: str) -> str:
        text = Path(__file__).with_name(PLACEHOLDER + suffix).read_text()
        names = {PLACEHOLDER: module, PLACEHOLDER.upper(): module.upper()}
        return re.sub("|".join(names), lambda found: names[found[0]], text)

    return {
        f"{module}_regs.h": _header(selection, module.upper()),
        f"{module}.h": renamed(".h"),
        f"{module}.c": renamed(".c"),
    }


def _header(selection: Selection, prefix: str) -> str:
    def define(name: str, value: str, comment: str = "") -> str:
        return f"/* {comment} */\n" * bool(comment) + f"#define {prefix}_{name} {value}"

    sizes = [offer.digest_bits // 8 for offer in selection.offers]
    names = [re.sub(r"\W", "_", offer.name).upper() for offer in selection.offers]
    blocks = [offer.algorithm.block_bytes * offer.algorithm.has_hmac for offer in selection.offers]
    extendable = sum(offer.extendable << i for i, offer in enumerate(selection.offers))
    states = register_map.states(selection)
    hmac = [
        define("HMAC_BLOCK_SIZES", ", ".join(map(str, blocks)), "In bytes; 0 without HMAC."),
        define("MAX_HMAC_BLOCK_BYTES", f"{max(blocks)}u"),
    ]
    groups = [
        [f"#ifndef {prefix}_REGS_H", f"#define {prefix}_REGS_H"],
        [
            define("IDENTITY", f"{register_map.identity(selection):#010x}u", "What ID reads."),
            define("LANES", f"{selection.engine.lanes}u"),
            define("LANE_BYTES", f"{register_map.LANE_BYTES:#x}u", "From a lane to the next."),
        ],
        [
            define(f"REG_{register.name}", f"{register:#04x}u", f"{access.capitalize()}. {text}")
            for register, (access, text) in register_map.registers(selection).items()
        ],
        [define(f"STATUS_{f.name}", f"{f:#x}u", text) for f, text in states.items()],
        [
            *(define(f"EVENT_{f.name}", f"{f:#x}u", t) for f, t in register_map.EVENTS.items()),
            define("EVENT_ERRORS", f"{register_map.ERRORS:#x}u", "All the errors."),
        ],
        [
            define("ALGORITHMS", f"{len(names)}u", "The algorithms' numbers, for START."),
            *(define(f"ALG_{name}", f"{number}u") for number, name in enumerate(names)),
        ],
        [
            define("DIGEST_SIZES", ", ".join(map(str, sizes)), "In bytes, by algorithm."),
            *(
                define(f"DIGEST_BYTES_{n}", f"{size}u")
                for n, size in zip(names, sizes, strict=True)
            ),
            define("MAX_DIGEST_BYTES", f"{max(sizes)}u"),
        ],
        *[[define("EXTENDABLE", f"{extendable:#x}ul", "A bit for each algorithm.")]]
        * selection.xof,
        *[hmac] * any(blocks),
        ["#endif"],
    ]
    return "\n\n".join("\n".join(group) for group in groups) + "\n"
