"""Drives a Redfish service with sushy: one step for each line of input.

Usage: sushy_client.py URL USERNAME PASSWORD CA_FILE
Prints "ok", or the HTTP status of the failure, after each step.
"""
import logging
import sys

import sushy

logging.disable(logging.CRITICAL)
url, username, password, ca = sys.argv[1:]
root = sushy.Sushy(url + "/redfish/v1", username=username, password=password, verify=ca)
# After a 403 sushy logs in and tries again, and then does not check the status.
statuses = []
root._conn._session.hooks["response"].append(lambda r, **_: statuses.append(r.status_code))


def system(id="1"):
    return root.get_system("/redfish/v1/Systems/" + id)


def insert(image):
    drive = system().managers[0].virtual_media.get_members()[0]
    drive.eject_media()
    drive.insert_media(image)


steps = {
    "on": lambda: system().reset_system(sushy.ResetType.ON),
    "off": lambda: system().reset_system(sushy.ResetType.FORCE_OFF),
    "boot": lambda: system().set_system_boot_options(
        sushy.BootSource.CD, enabled=sushy.BootSourceOverrideEnabled.CONTINUOUS),
    "insert": insert,
    "other": lambda: system("2"),
    # sushy has no accounts of its own, so it reads one as a manager.
    "account": lambda: root.get_manager("/redfish/v1/AccountService/Accounts/1"),
}
for line in sys.stdin:
    name, *arguments = line.split()
    try:
        steps[name](*arguments)
        print("ok", flush=True)
    except sushy.exceptions.SushyError:
        print(statuses[-1], flush=True)
