"""Two runs side by side (`hubspec compare`), and one suite under several set-ups (`hubspec matrix`)."""
