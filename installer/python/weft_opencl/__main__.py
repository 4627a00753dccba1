"""Prints a value for OCL_ICD_VENDORS, with which programs outside Python see Weft too."""

from weft_opencl import vendors_folder

print(vendors_folder())
