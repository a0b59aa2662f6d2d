name: Scenarios

on: [push, pull_request]

jobs:
  scenarios:
    runs-on: ubuntu-latest
    # Pass on each secret that the profile names:
    # env:
    #   BOT_API_KEY: ${{ secrets.BOT_API_KEY }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install -r requirements.txt
      - run: behave -D out=reports/ci
      - run: hubspec report reports/ci --no-open
        if: always()
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: reports/ci
