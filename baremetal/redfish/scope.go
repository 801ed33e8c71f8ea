package redfish

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/stmcginnis/gofish/common"
)

// A scope holds the paths of what belongs to a system, outside its subtree or
// under a name of the BMC's choice.
type scope struct {
	managers, chassis []string
	// media are the collections of drives that serve this system alone.
	media []string
	// settings is the object that takes changes to the system, if there is one.
	settings string
}

// linked has the links that we follow. gofish keeps them private.
type linked struct {
	VirtualMedia common.Link
	Settings     struct{ SettingsObject common.Link } `json:"@Redfish.Settings"`
	Links        struct {
		ManagedBy, Chassis, ManagerForServers common.Links
		Sessions                              common.Link
	}
}

func (l *lease) loadScope(ctx context.Context) (*scope, error) {
	l.scopeMu.Lock()
	defer l.scopeMu.Unlock()
	if l.scope != nil {
		return l.scope, nil
	}
	api, err := l.upstream.connect(ctx, l.upstream.do)
	if err == nil {
		l.scope, err = discover(api, l.BMC.Address.System)
	}
	return l.scope, err
}

func discover(api common.Client, path string) (*scope, error) {
	system, err := get[linked](api, path)
	if err != nil {
		return nil, err
	}
	s := &scope{
		managers: paths(system.Links.ManagedBy), chassis: paths(system.Links.Chassis),
		settings: pathOf(system.Settings.SettingsObject.String()),
	}
	own := pathOf(system.VirtualMedia.String())
	if within(own, path) {
		s.media = []string{own}
		return s, nil
	}
	for _, at := range s.managers {
		manager, err := get[linked](api, at)
		if err != nil {
			return nil, err
		}
		served := paths(manager.Links.ManagerForServers)
		if len(served) == 0 { // it does not say, so it may serve all
			all, err := common.GetCollection(api, root+"/Systems")
			if err != nil {
				return nil, err
			}
			for _, member := range all.ItemLinks {
				served = append(served, pathOf(member))
			}
		}
		if media := pathOf(manager.VirtualMedia.String()); media != "" && slices.Equal(served, []string{path}) {
			s.media = append(s.media, media)
		}
	}
	return s, nil
}

func paths(links common.Links) (all []string) {
	for _, link := range links {
		all = append(all, pathOf(link.String()))
	}
	return all
}

func get[T any](api common.Client, path string) (value T, err error) {
	resp, err := api.Get(path)
	if err != nil {
		return value, err
	}
	defer resp.Body.Close()
	err = json.NewDecoder(resp.Body).Decode(&value)
	return value, err
}
