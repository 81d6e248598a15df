"""Sphinx's settings, for `make docs`.

The source folder is the root of the checkout, so that README.md and CONTRIBUTING.md are pages too,
and every relative link means the same on the site as in the checkout.
"""

import re
import sys
from pathlib import Path

checkout = Path(__file__).parents[2]

project = "tilefft"
release = re.findall(r"\n +VERSION ([\d.]+)", (checkout / "CMakeLists.txt").read_text())[0]
extensions = ["breathe", "myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]

root_doc = "docs/index"
include_patterns = ["*.md", "docs/**"]
exclude_patterns = [".*", "build*/**", "docs/site"]
myst_heading_anchors = 4

breathe_projects = {project: str(checkout / "build-docs/xml")}
breathe_default_project = project
breathe_domain_by_extension = {"h": "c"}
breathe_show_include = False
maximum_signature_line_length = 88
toc_object_entries = False

# The package is read from its source, without its compiled half and without PyTorch.
sys.path.insert(0, str(checkout / "python"))
autodoc_mock_imports = ["tilefft._core", "torch"]
autodoc_member_order = "bysource"
autodoc_typehints = "none"
default_role = "code"

html_theme = "furo"
html_title = f"{project} {release}"
html_extra_path = ["extra"]
html_copy_source = False
html_show_copyright = False
