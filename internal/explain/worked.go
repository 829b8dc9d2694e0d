package explain

func workedFix(string) string { return "" }
