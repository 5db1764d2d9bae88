needs: []
