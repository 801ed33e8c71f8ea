package baremetalctrl

import (
	"errors"
	"fmt"

	"github.com/netclaim/netclaim/controllers"
)

var outside = controllers.Invalid("WrongNamespace", errors.New("this kind counts only in the broker's namespace"))

// watched waits for what a watch will show.
func watched(reason, format string, args ...any) controllers.Outcome {
	return controllers.Waiting(reason, fmt.Sprintf(format, args...)).After(0)
}

func kubernetesError(err error) controllers.Outcome {
	return controllers.Failed("KubernetesError", err)
}
