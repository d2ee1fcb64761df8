import base64
import gzip
import re


def embedded(page):
    """The text of a report, with its compressed content spelt out."""
    packed = max(re.findall(r"H4sI[\w+/=]+", page.read_text()), key=len)
    return page.read_text() + gzip.decompress(base64.b64decode(packed)).decode()
