"""Start the dashboard with the given command, and see that its pages draw their results."""

import sys

from benchmarks.serving import open_chromium, serve, settle

DRAWN = {"": ".js-plotly-plot", "swarm": ".player svg", "studies": ".js-plotly-plot"}

# The installed package must not find this checkout.
with serve(sys.argv[1:], {"PYTHONPATH": ""}) as server, open_chromium() as browser:
    page = browser.new_page()
    page.set_default_timeout(120_000)
    for stem, selector in DRAWN.items():
        page.goto(f"{server.address}/{stem}")
        settle(page).locator(selector).first.wait_for()
        if errors := page.get_by_test_id("stAlertContentError").all_inner_texts():
            sys.exit(f"/{stem} shows {errors}")
        print(f"/{stem} draws its result")
