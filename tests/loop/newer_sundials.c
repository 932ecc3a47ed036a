/* Preloaded, this makes SUNDIALS say that it is a version from the future. */
int SUNDIALSGetVersionNumber(int *major, int *minor, int *patch, char *label, int length) {
    (void)label, (void)length;
    *major = 99;
    *minor = *patch = 0;
    return 0;
}
