import json
import re

import plotly.graph_objects as go


def figures_of(response):
    """Return the page's charts as Plotly figures.

    Plotly raises an error for any invalid property or value.
    """
    found = re.findall(
        r'class="chart[^>]*><script type="application/json">(.*?)</script>', response.text, re.S
    )
    return [go.Figure(json.loads(text)) for text in found]
