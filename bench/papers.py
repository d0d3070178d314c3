"""What the five papers report for Virtex-5, under our names for their architectures."""

from dataclasses import dataclass
from typing import NamedTuple

from hashsoc.gateware import catalogue
from hashsoc.host.errors import UsageError


class Published(NamedTuple):
    slices: int
    mbit_s: int

    @property
    def mbit_s_per_slice(self) -> float:
        return self.mbit_s / self.slices


@dataclass(frozen=True)
class Paper:
    authors: str
    title: str
    results: dict[str, Published | None]
    """The figures by engine name. None means that the paper describes it, but gives none."""

    @property
    def engines(self) -> list[str]:
        """The names of the paper's engines whose cores are in the catalogue."""
        cores = {core.name for core in catalogue.cores()}
        return [name for name in self.results if name.partition(":")[0] in cores]


def find_paper(name: str) -> Paper:
    if name.lower() not in PAPERS:
        raise UsageError(f"unknown paper {name!r}; there are {', '.join(PAPERS)}")
    return PAPERS[name.lower()]


PAPERS = {
    "lorentz": Paper(
        "Lorentz",
        "Evaluation of the Hardware Performance Space of SHA-3 Candidates Blue Midnight Wish"
        " and CubeHash Using FPGAs",
        {
            "cubehash:x1": Published(672, 2430),
            "cubehash:f2h": Published(624, 1477),
            "cubehash:x1-par5": Published(3490, 12125),
            "cubehash:x1-par9": None,
            "cubehash:x1-par17": Published(11360, 40933),
            "cubehash:x1-par25": None,
            "cubehash:x1-par33": Published(24570, 79542),
            "bmw256:x1": Published(6164, 4168),
            "bmw256:f32h": Published(2211, 1110),
            "bmw256:x1-ppl18": Published(11610, 36335),
            "bmw256:x1-ppl34": None,
            "bmw512:x1": Published(12039, 5004),
            "bmw512:f32h": Published(4001, 1416),
            "bmw512:x1-ppl18": Published(24564, 47628),
            "bmw512:x1-ppl34": None,
        },
    ),
    "schorr": Paper(
        "Schorr",
        "Performance Analysis of a Scalable Hardware FPGA Skein Implementation",
        {
            "skein256:x1": Published(1074, 617),
            "skein256:x8": Published(1281, 1755),
            "skein256:x8-par2-tree": Published(3024, 3510),
            "skein256:x8-par4-tree": Published(5657, 7020),
            "skein512:x1": Published(1860, 1267),
            "skein512:x8": Published(2318, 3575),
            "skein512:x8-par2-tree": Published(5454, 7146),
            "skein512:x8-par4-tree": Published(10787, 14291),
            "skein1024:x1": Published(3452, 2237),
            "skein1024:x8": Published(4324, 6440),
            "skein1024:x8-par2-tree": Published(10592, 12876),
            "skein1024:x8-par4-tree": Published(20293, 25753),
            "skein512:x8-par4": None,
        },
    ),
    "homsirikamol": Paper(
        "Homsirikamol, Rogawski and Gaj",
        "Throughput vs. Area Trade-offs in High-Speed Architectures of Five Round 3 SHA-3"
        " Candidates Implemented Using Xilinx and Altera FPGAs",
        {
            "skein512:x4": Published(1537, 2999),
            "skein512:x4-ppl2": Published(2314, 5013),
            "skein512:x4-ppl5": Published(3942, 6141),
            "skein512:x8-ppl10": Published(8831, 10973),
            "blake256:x1": Published(2306, 2561),
            "blake256:f2h": Published(1691, 2253),
            "blake256:f4h": Published(1547, 1770),
            "blake256:f4h4v": Published(215, 381),
            "blake256:x1-ppl2": Published(2666, 4714),
            "blake256:x1-ppl4": Published(3784, 6596),
            "blake256:f2h-ppl2": Published(2083, 3346),
            "blake256:f2h-ppl4": Published(3261, 4609),
            "blake512:x1": Published(3984, 3401),
            "blake512:f2h": Published(3337, 3159),
            "blake512:f4h": Published(2935, 2287),
            "blake512:f4h4v": Published(406, 563),
            "blake512:x1-ppl2": Published(5730, 6405),
            "blake512:x1-ppl4": Published(7497, 3825),
            "blake512:f2h-ppl2": Published(3912, 4544),
            "blake512:f2h-ppl4": Published(5911, 6035),
            "groestl256:x1": Published(2591, 8081),
            "groestl256:f2v": Published(1598, 4014),
            "groestl256:f4v": Published(1287, 1948),
            "groestl256:f8v": Published(1197, 1042),
            "groestl256:x1-ppl2": Published(3057, 13894),
            "groestl256:x1-ppl7": Published(5582, 11167),
            "groestl256:x1-pq": Published(1912, 6072),
            "groestl256:f2v-pq": Published(1270, 3136),
            "groestl256:f4v-pq": Published(1477, 1322),
            "groestl256:f8v-pq": Published(973, 691),
            "groestl512:x1": Published(5254, 10124),
            "groestl512:f2v": Published(3079, 4914),
            "groestl512:f4v": Published(2263, 2533),
            "groestl512:f8v": Published(2249, 1351),
            "groestl512:x1-ppl2": Published(6258, 13628),
            "groestl512:x1-ppl7": Published(11194, 12669),
            "groestl512:x1-pq": Published(3821, 7819),
            "groestl512:f2v-pq": Published(2161, 4139),
            "groestl512:f4v-pq": Published(2516, 1783),
            "groestl512:f8v-pq": Published(1908, 984),
            "jh:x1": Published(909, 4624),
            "jh:f2v": Published(1102, 2187),
            "jh:x2": Published(1723, 6321),
            "jh:x1-ppl2": Published(1973, 4610),
            "jh:x2-ppl2": Published(2148, 8523),
            "jh:x1-otf": Published(914, 4725),
            "jh:f2v-otf": Published(1041, 2068),
            "keccak:x1": Published(1395, 12777),
            "keccak:x1-ppl2": Published(1980, 15362),
            "keccak:x1-ppl4": Published(3849, 12652),
            "sha256:x1": Published(418, 1675),
            "sha512:x1": Published(818, 2267),
        },
    ),
    "arsalan": Paper(
        "Arsalan and Aziz",
        "Comparative Analysis of high speed and low area architectures of Blake SHA-3"
        " candidate on FPGA",
        {
            # 8G, 4G and 1G, optimised for speed.
            "blake256:x1": Published(2275, 2620),
            "blake256:f2h": Published(900, 1925),
            "blake256:1g": Published(416, 707),
        },
    ),
    "ramakers": Paper(
        "Ramakers and Narinx",
        "Implementation and evaluation of SHA-3 candidates on FPGA",
        {
            "lane256:x1": Published(8228, 8360),
            "lane256:f6v": Published(3389, 1480),
            "hamsi256:x3": Published(4664, 6620),
            "hamsi256:x1": Published(2113, 1970),
            "echo256:x1": Published(15006, 23860),
            "echo256:2x4": Published(12061, 3560),
            "echo256:2x8": None,
            "echo256:2x2": None,
            "echo256:2x1": None,
            "echo256:1x16": None,
            "echo256:1x8": None,
            "echo256:1x4": None,
            "echo256:1x2": None,
            "luffa256:x8": Published(9611, 12290),
            "luffa256:x1": Published(2303, 5090),
        },
    ),
}
