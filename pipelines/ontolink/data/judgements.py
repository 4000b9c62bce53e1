"""How a judge's answer is recorded on a pair."""

JUDGE_ANSWER = "JudgeAnswer"
"""The evidence that holds the answer, as a number."""
YES, NO, UNSURE = 1.0, 0.0, 0.5
ANSWERS = {YES: "yes", NO: "no", UNSURE: "unsure"}
