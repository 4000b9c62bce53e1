"""The groups of SSSOM's columns and header fields, which it calls slots, that need a treatment of their own."""

COLUMN_ORDER = (
    *("record_id", "subject_id", "subject_label", "subject_category", "predicate_id", "predicate_label"),
    *("predicate_modifier", "object_id", "object_label", "object_category", "mapping_justification"),
    *("author_id", "author_label", "reviewer_id", "reviewer_label", "creator_id", "creator_label", "license"),
    *("subject_type", "subject_source", "subject_source_version", "object_type", "object_source"),
    *("object_source_version", "predicate_type", "mapping_provider", "mapping_source", "mapping_cardinality"),
    *("cardinality_scope", "mapping_tool", "mapping_tool_id", "mapping_tool_version", "mapping_date"),
    *("publication_date", "review_date", "confidence", "reviewer_agreement", "curation_rule", "curation_rule_text"),
    *("subject_match_field", "object_match_field", "match_string", "subject_preprocessing", "object_preprocessing"),
    *("similarity_score", "similarity_measure", "see_also", "issue_tracker_item", "other", "comment"),
)
REQUIRED_COLUMNS = ("subject_id", "predicate_id", "object_id", "mapping_justification")
REFERENCES = frozenset(
    (
        *("record_id", "predicate_id", "mapping_justification", "author_id", "reviewer_id", "creator_id"),
        *("subject_source", "object_source", "mapping_source", "mapping_tool_id", "curation_rule"),
        *("subject_match_field", "object_match_field", "subject_preprocessing", "object_preprocessing"),
        "issue_tracker_item",
    )
)
"""The slots that hold CURIEs, apart from the subject and the object."""
LISTS = frozenset(
    (
        *("author_id", "author_label", "reviewer_id", "reviewer_label", "creator_id", "creator_label"),
        *("cardinality_scope", "curation_rule", "curation_rule_text", "subject_match_field", "object_match_field"),
        *("match_string", "subject_preprocessing", "object_preprocessing", "see_also", "mapping_set_source"),
    )
)
"""The slots with several values, which a table separates by bars."""
NUMBERS = frozenset(("confidence", "reviewer_agreement", "similarity_score", "mapping_set_confidence"))
HOW_ROWS_WERE_MADE = (
    *("mapping_tool", "mapping_tool_id", "mapping_tool_version", "mapping_date", "subject_source_version"),
    *("object_source_version", "subject_match_field", "object_match_field", "subject_preprocessing"),
    *("object_preprocessing", "similarity_measure", "curation_rule", "curation_rule_text"),
)
"""In the header, these slots speak of every row, and would be false of rows that are added later."""
