import json
import re

import plotly.graph_objects as go


def figures_of(response):
    """A page's figures. Plotly raises on any property or value that it does not know."""
    found = re.findall(
        r'class="chart[^>]*><script type="application/json">(.*?)</script>', response.text, re.S
    )
    return [go.Figure(json.loads(text)) for text in found]
