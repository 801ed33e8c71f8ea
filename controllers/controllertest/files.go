package controllertest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"
)

func (p *ControlPlane) readCRDs() (crds []*apiextensionsv1.CustomResourceDefinition, err error) {
	read := func(files fs.FS, pattern string) {
		names, globErr := fs.Glob(files, pattern)
		if err = errors.Join(err, globErr); len(names) == 0 {
			err = errors.Join(err, fmt.Errorf("no file of CRDs matches %s", pattern))
		}
		for _, name := range names {
			data, readErr := fs.ReadFile(files, name)
			found, decodeErr := Decode[apiextensionsv1.CustomResourceDefinition](data)
			if problem := errors.Join(readErr, decodeErr); problem != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", name, problem))
			}
			crds = append(crds, found...)
		}
	}
	for _, files := range append([]fs.FS{p.CRDs}, p.MoreCRDs...) {
		if files != nil {
			read(files, "*.yaml")
		}
	}
	for module, patterns := range p.ModuleCRDs {
		dir, listErr := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", module).Output()
		if listErr != nil {
			return nil, fmt.Errorf("finding module %s: %w", module, listErr)
		}
		for _, pattern := range patterns {
			read(os.DirFS(string(bytes.TrimSpace(dir))), pattern)
		}
	}
	return crds, err
}

// Decode reads every document of a YAML file as a T.
func Decode[T any](data []byte) ([]*T, error) {
	var docs []*T
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(data)); ; {
		var doc *T
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return docs, nil
		case err != nil:
			return nil, err
		case doc != nil:
			docs = append(docs, doc)
		}
	}
}
