package egress

import "errors"

// Why a [Cloud] got no answer to a request, for [errors.Is].
var (
	// ErrUnauthorized means that the credentials are wrong or lack a permission.
	ErrUnauthorized = errors.New("not authorized by the cloud")
	// ErrRefused means that the cloud refused a request for another reason.
	ErrRefused = errors.New("refused by the cloud")
	// ErrUnavailable means that the cloud is out of reach, failing or throttling.
	ErrUnavailable = errors.New("the cloud is unavailable")
)
