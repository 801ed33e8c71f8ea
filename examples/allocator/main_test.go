package main

func Example() {
	main()
	// Output:
	// web 10.0.0.2
	// db 10.0.0.3
	// 11 more in 10.0.0.0/28
}
