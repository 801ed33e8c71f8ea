package instancename_test

import (
	"fmt"

	"github.com/netclaim/netclaim/internal/instancename"
)

func Example() {
	name := instancename.Clean(" Prod-East\n")
	fmt.Println(name, instancename.Check(name, 40))
	fmt.Println(instancename.Check("prod/east", 40))
	// Output:
	// prod-east <nil>
	// the instance "prod/east" must have 1 to 40 letters, digits, dots, hyphens and underscores
}
