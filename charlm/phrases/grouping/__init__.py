"""`--by`: documents -> groups, by a column, a folder or a period."""
