"""The CPU time of USIT's and OSIRIS's own programs, for whoever has them. Start-up is taken off."""

import os
import subprocess

COMPARATORS = {
    "lg": ("hd", "-s", "-16", "16"),
    "qsw": ("hd", "-s", "-16", "16"),
    "ko": ("koc",),
    "dct": ("dctc",),
}


class Peers:
    """Every method gives seconds for one image or pair, or None without the program. Images are in `in/`."""

    def __init__(self, programs, scratch):
        self.programs, self.scratch = programs, scratch

    def segmenter(self, name, sizes):
        if name == "osiris":
            return self._osiris(sizes)
        enhance = [] if name == "ifpp" else ["-e"]
        return self._each(name, "-i", "in/*.bmp", "-o", f"{name}/?1.png", "-q", *enhance)

    def codes(self, names):
        """Without the rubber sheet, which is part of USIT's segmenters."""
        times = [self._each(name, "-i", "caht/*.png", "-o", f"{name}/?1.png", "-q") for name in names]
        return None if None in times else sum(times)

    def comparator(self, name):
        program, *shifts = COMPARATORS[name]
        if not self._has(program):
            return None
        codes, scores = f"{name}/*.png", self.scratch / f"{name}.txt"
        seconds = self._seconds(program, "-i", codes, codes, *shifts, "-o", scores.name, "-q")
        return seconds / len(scores.read_text().splitlines())

    def _osiris(self, sizes):
        if not self._has("osiris"):
            return None
        (self.scratch / "list.txt").write_text(
            "".join(f"{file.name}\n" for file in self.scratch.glob("in/*"))
        )
        settings = {
            "Process segmentation": "yes",
            "Use the mask provided by osiris": "yes",
            "Load List of images": "list.txt",
            "Load original images": "in/",
            "Save masks of iris": "osiris/",
        }
        for part, (least, most) in (("pupil", sizes.pupil), ("iris", sizes.iris)):
            settings |= {f"Minimum diameter for {part}": least, f"Maximum diameter for {part}": most}
        (self.scratch / "process.ini").write_text(
            "".join(f"{key} = {value}\n" for key, value in settings.items())
        )
        return self._each("osiris", f"{self.scratch}/")

    def _each(self, program, *arguments):
        """For each file written, since some of the programs give up on the way."""
        if not self._has(program):
            return None
        (output := self.scratch / program).mkdir()
        seconds, written = self._seconds(program, *arguments), len(list(output.iterdir()))
        return seconds / written if written else None

    def _has(self, program):
        return self.programs is not None and (self.programs / program).exists()

    def _seconds(self, program, *arguments):
        def run(*words):
            process = subprocess.Popen([self.programs / program, *words], cwd=self.scratch, **quiet)
            usage = os.wait4(process.pid, 0)[2]
            process.wait()
            return usage.ru_utime + usage.ru_stime

        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        start_up = min(run("-h") for _ in range(3))
        return run(*arguments) - start_up
