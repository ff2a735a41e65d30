"""Draw demo.png from the demo's catalog: `irisassets demo && python docs/demo.py`."""

import io
from dataclasses import replace
from pathlib import Path

import polars as pl
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from irisassets.catalog.store import Store
from irisassets.report import charts, drawing, eyes, results
from irisassets.report.exhibits import Axis

with results.read(Store(), "demo") as found:
    strips = {gallery.title: gallery.pictures for gallery in eyes.galleries(found, with_images=False)}
    quality = next(charts.metrics(found))
    errors = next(charts.segmentation_errors(found))
    rates = next(charts.error_rates(found, every_system=False))

panels = {
    "Image quality: PSNR, dB": quality.rows.filter(group="psnr"),
    "Segmentation: changed pixels, %": errors.rows.filter(
        pl.col("panel").str.starts_with("caht"), group="relative"
    ),
    "Recognition: equal error rate, %": rates.rows.filter(panel=charts.SCENARIOS["CCC"]),
}
rows = pl.concat(
    rows.with_columns(panel=pl.lit(title), group=pl.lit(title)) for title, rows in panels.items()
)
chart = Image.open(io.BytesIO(drawing.sheet(replace(rates, y=Axis(""), rows=rows), "png", dpi=130)))

figure = Image.new("RGB", (chart.width, chart.height + 180), "white")
figure.paste(chart, (0, 180))
pen, font = ImageDraw.Draw(figure), ImageFont.truetype(findfont("DejaVu Sans"), 15)
for place, (label, picture) in enumerate(strips["JPEG at falling sizes"]):
    left = 46 + 205 * place
    figure.paste(Image.open(io.BytesIO(picture)).resize((196, 147), Image.Resampling.LANCZOS), (left, 10))
    pen.text((left, 162), f"JPEG, {label}" if place else "A synthetic eye", "#4b5563", font)
figure.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=200, dither=Image.Dither.NONE).save(
    Path(__file__).with_suffix(".png"), optimize=True
)
